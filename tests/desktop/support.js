// The server as a child process, with every message kept.

import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const ROOT = resolve(import.meta.dirname, "../..");
export const BINARY = process.env.POB_MCP_BINARY ?? join(ROOT, "target/debug/pathofbuilding-mcp");
export const sample = (game) => join(ROOT, `samples/${game}.xml`);
export const ENVIRONMENT = {
  ...process.env,
  POB_MCP_DATA_DIR: join(ROOT, "target/tmp/data"),
  POB_MCP_OFFLINE: "1",
  POB_MCP_MAINTENANCE: "0",
};

export function temporaryFolder(test) {
  const folder = mkdtempSync(join(tmpdir(), "pob-"));
  test.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** It ends with the test. */
export async function start(test, variables = {}) {
  const builds = join(temporaryFolder(test), "Builds");
  mkdirSync(builds);
  const env = { ...ENVIRONMENT, POB_BUILDS_PATH: builds, ...variables };
  const child = spawn(BINARY, { env, stdio: ["pipe", "pipe", "ignore"] });
  test.after(() => child.kill());
  const [messages, awaited] = [[], new Map()];
  createInterface(child.stdout).on("line", (line) => {
    messages.push(line);
    const { id, result, error } = JSON.parse(line);
    awaited.get(id)?.(result ?? { isError: true, content: [{ type: "text", text: error?.message }] });
  });
  const send = (message) => {
    messages.push(JSON.stringify({ jsonrpc: "2.0", ...message }));
    child.stdin.write(`${messages.at(-1)}\n`);
  };
  const request = (method, params) =>
    new Promise((answered) => {
      awaited.set(awaited.size + 1, answered);
      send({ id: awaited.size, method, params });
    });
  /** The result if the server gives JSON, and otherwise its text. */
  const call = async (name, own = {}) => {
    const result = await request("tools/call", { name, arguments: own });
    if (result.isError) throw new Error(result.content[0].text);
    return result.structuredContent ?? result.content[0].text;
  };
  await request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  });
  send({ method: "notifications/initialized" });
  return { request, call, messages, builds };
}
