import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { BINARY, ENVIRONMENT, temporaryFolder } from "./support.js";

test("the bundle starts without its execute bit", { skip: process.platform === "win32" }, (t) => {
  const manifest = JSON.parse(readFileSync(join(import.meta.dirname, "../../.ci/mcpb-manifest.json")));
  const folder = join(temporaryFolder(t), "Jo's $x");
  mkdirSync(folder);
  copyFileSync(BINARY, join(folder, "pathofbuilding-mcp"));
  chmodSync(join(folder, "pathofbuilding-mcp"), 0o644);
  const { command, args } = manifest.server.mcp_config;
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;
  const inFolder = args.map((word) => word.replace("${__dirname}", () => folder));
  const reply = execFileSync(command, inFolder, { input, env: ENVIRONMENT, stdio: "pipe" });
  assert.equal(JSON.parse(reply).result.serverInfo.name, "pathofbuilding-mcp");
});
