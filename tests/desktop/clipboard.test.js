// A real clipboard: that of an X server of the test's own, with xclip as the player.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { deflateSync, inflateSync } from "node:zlib";

import { sample, start } from "./support.js";

const RING = "Item Class: Rings\r\nRarity: Rare\r\nDoom Coil\r\nIron Ring\r\n--------\r\n+77 to maximum Life\r\n";

async function desktop(t) {
  const x = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"], { stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => x.kill());
  const variables = { DISPLAY: `:${String(await once(x.stdout, "data")).trim()}`, WAYLAND_DISPLAY: undefined };
  const env = { ...process.env, ...variables };
  const paste = () => execFileSync("xclip", ["-selection", "clipboard", "-out"], { env, encoding: "utf8" });
  const copy = (input) => {
    execFileSync("xclip", ["-selection", "clipboard"], { env, input, stdio: ["pipe", "ignore", "ignore"] });
    assert.equal(paste(), input);
  };
  return { server: await start(t, variables), copy, paste };
}

test(
  "a build goes from the clipboard, through an edit and back, with no code in any message",
  { skip: process.platform !== "linux" },
  async (t) => {
    const { server, copy, paste } = await desktop(t);
    copy(`${deflateSync(readFileSync(sample("poe1"))).toString("base64url")}\r\n`);
    assert.match(await server.call("load_build", { source: "clipboard" }), /Elementalist/);
    copy(RING);
    assert.match(await server.call("choose_best_gear", { items: ["Clipboard"], time_limit_s: 5 }), /Doom Coil/);
    await server.call("apply_changes", { edits: [{ op: "equip_item", slot: "Ring 1", text: "clipboard" }] });
    assert.match(await server.call("export_build", { path: "clipboard" }), /on the clipboard/);
    assert.match(String(inflateSync(Buffer.from(paste(), "base64url"))), /Doom Coil[^]*\+77 to maximum Life/);

    copy("my password is hunter2");
    await assert.rejects(server.call("load_build", { source: "clipboard" }), /holds no build/);
    await assert.rejects(
      server.call("compare_changes", { edits: [{ op: "equip_item", text: "clipboard" }] }),
      /holds no item/,
    );
    // Only some arguments ask for it.
    await server.call("apply_changes", { edits: [{ op: "set_notes", text: "clipboard" }] });
    assert.match(await server.call("get_notes"), /> clipboard/);
    assert.doesNotMatch(server.messages.join("\n"), /hunter2|[\w+/-]{100}/);
  },
);
