// The page of view_build in Chromium: at its own address, inside a host, and as a file.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { build } from "esbuild";
import { chromium } from "playwright-core";

import { BINARY, ENVIRONMENT, sample, start, temporaryFolder } from "./support.js";

const MARKUP = '<img src=x onerror="document.title=1">';
const STEPS = [
  { op: "add_gem", gem: "Controlled Destruction" },
  { op: "equip_unique", name: "Kaom's Heart", slot: "Body Armour" },
  { op: "allocate_node", node: "Heart of Ice" },
];
let browser;

before(async () => {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) });
});
after(() => browser.close());

/** The test fails on any error in the page, and on any request that is not for `address`. */
async function open(t, address, options = {}) {
  const [page, faults] = [await browser.newPage(options), []];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await page.route("**", (route) => {
    if (route.request().url() === address) return route.continue();
    faults.push(route.request().url());
    return route.abort();
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

async function withBuild(t, game) {
  const server = await start(t, { POB_MCP_JSON: "1" });
  await server.call("load_build", { source: sample(game) });
  return server;
}

const stat = async (server, name) => (await server.call("get_stats", { stats: [name] })).stats[name];

async function shows(page, name, value) {
  const text = Math.round(value).toLocaleString("en-US");
  await page.locator(`main:not([aria-busy]) [data-stat="${name}"] .new`).getByText(text, { exact: true }).waitFor();
}

/** PoB's DPS after these edits, in a server that has seen no plan. */
async function afresh(t, game, edits) {
  const server = await withBuild(t, game);
  await server.call("apply_changes", { edits });
  return stat(server, "DPS");
}

test("a part of an optimiser's plan is ticked, applied, saved and undone", async (t) => {
  const server = await withBuild(t, "poe1");
  const usual = await stat(server, "DPS");
  const plan = await server.call("optimize_build", { change: ["gems", "gear"], time_limit_s: 10 });
  const part = await afresh(t, "poe1", plan.steps[0].edits);
  assert.ok(plan.steps.length > 1 && usual < part && part < plan.after);

  const page = await open(t, (await server.call("view_build", { proposal: plan.proposal })).address);
  await shows(page, "DPS", plan.after);
  for (let step = 2; step <= plan.steps.length; step++) await page.locator(`#step-${step}`).uncheck();
  await shows(page, "DPS", part);
  await page.locator("#apply").click();
  await page.locator("#step-1:disabled").waitFor();
  const told = await server.call("get_stats", { stats: ["DPS"] });
  assert.ok(Math.abs(told.stats.DPS / part - 1) < 1e-9);
  assert.match(told.player_notice, /apply_changes \{"steps":\[1\]/);
  await shows(page, "DPS", plan.after);

  await page.locator("#name").fill("From the page");
  await page.locator("#name").press("Enter");
  await page.getByText("Saved.").waitFor();
  assert.match(readFileSync(join(server.builds, "From the page.xml"), "utf8"), /<PathOfBuilding/);
  await page.locator("#undo").click();
  await page.locator("#step-1:enabled").waitFor();
  assert.equal(await stat(server, "DPS"), usual);
});

test("inside a host, the verdict follows the ticks and the model is told", async (t) => {
  const server = await withBuild(t, "poe1");
  const input = { proposal: (await server.call("compare_changes", { edits: STEPS })).proposal };
  const tool = (await server.request("tools/list", {})).tools.find(({ name }) => name === "view_build");
  const [resource] = (await server.request("resources/read", { uri: tool._meta.ui.resourceUri })).contents;
  assert.equal(resource.mimeType, "text/html;profile=mcp-app");
  const result = await server.request("tools/call", { name: "view_build", arguments: input });

  const page = await open(t, "about:blank");
  await page.exposeFunction("askServer", server.request);
  const host = await build({ entryPoints: [join(import.meta.dirname, "host.js")], bundle: true, write: false });
  await page.addScriptTag({ content: host.outputFiles[0].text });
  await page.evaluate((parts) => window.show(...parts), [resource.text, input, result]);
  const view = page.frameLocator("iframe");
  await view.locator("#verdict.unsafe").waitFor();
  await view.locator("#gear .swap .after").getByText("Kaom's Heart").waitFor();
  assert.ok((await view.locator("#map .added circle").count()) > 0);
  assert.equal(await view.locator("html").evaluate((root) => root.style.colorScheme), "dark");

  for (const step of [2, 3]) await view.locator(`#step-${step}`).uncheck();
  const part = await afresh(t, "poe1", STEPS.slice(0, 1));
  await shows(view, "DPS", part);
  assert.equal(await view.locator("#map .added circle, #gear .swap").count(), 0);
  await view.locator("#apply").click();
  await view.locator("#step-1:disabled").waitFor();
  assert.ok(Math.abs((await stat(server, "DPS")) / part - 1) < 1e-9);
  assert.match((await page.evaluate(() => window.modelContext))[0].text, /player ran apply_changes/);
  // This host does not allow the clipboard.
  page.removeAllListeners("console");
  await view.locator("#copy").click();
  await view.getByText("press Ctrl+C").waitFor();
});

test("at 400 pixels and by keyboard: the tree, a sweep, the stages and the code", async (t) => {
  const server = await withBuild(t, "poe2");
  await server.call("apply_changes", { edits: [{ op: "add_loadout", name: MARKUP, copy: false, activate: false }] });
  const { address } = await server.call("view_build");
  const page = await open(t, address, {
    viewport: { width: 400, height: 800 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const frame = () =>
    page.locator("#map").evaluate((map) => ({ x: map.viewBox.baseVal.x, width: map.viewBox.baseVal.width }));
  const first = await frame();
  await page.locator("#map").press("ArrowRight");
  assert.ok((await frame()).x > first.x);
  await page.locator("#map").press("+");
  assert.ok((await frame()).width < first.width);

  await page.locator("#colours").selectOption("0");
  await page.locator("#map.hot").waitFor();
  await page.locator("#search").fill("raw power");
  await page.locator("#search").press("Enter");
  assert.match(await page.locator("#tip").textContent(), /^Raw Power\n[^]*Spell Damage[^]*Worth \+[\d.]+% damage/);

  await page.locator("#swept").fill("+#% to Chaos Resistance");
  await page.locator("#to").fill("200");
  await page.locator("#to").press("Enter");
  await page.locator("#curve .breakpoint").first().waitFor({ state: "attached" });
  assert.equal(await page.locator(".stage:visible h3").textContent(), MARKUP);
  await page.locator("#stage").press("ArrowRight");
  assert.notEqual(await page.locator(".stage:visible h3").textContent(), MARKUP);

  await page.getByRole("heading", { name: "Next steps" }).waitFor();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 400);
  await page.locator("#copy").press("Enter");
  await page.getByText("Copied.").waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), (await server.call("export_build")).code);
});

test("the exported page has no buttons that need a server, and reads without scripts", async (t) => {
  const [server, path] = [await withBuild(t, "poe1"), join(temporaryFolder(t), "build.html")];
  await server.call("apply_changes", { edits: [{ op: "set_notes", text: MARKUP }] });
  await server.call("export_build", { format: "html", path });
  const backgrounds = new Set();
  for (const [javaScriptEnabled, colorScheme] of [
    [true, "dark"],
    [false, "light"],
  ]) {
    const page = await open(t, pathToFileURL(path).href, { javaScriptEnabled, colorScheme });
    await shows(page, "DPS", await stat(server, "DPS"));
    for (const text of [MARKUP, "Weaknesses", "Storm Song"]) await page.getByText(text).first().waitFor();
    assert.equal(await page.locator("img, #apply, #undo, #save, #sweep").count(), 0);
    assert.equal(await page.locator("#search").isVisible(), javaScriptEnabled);
    assert.ok((await page.locator("#map .taken circle").count()) > 50);
    backgrounds.add(await page.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor));
  }
  assert.equal(backgrounds.size, 2);
});

test("the command view serves one build, to whoever has its address", async (t) => {
  const child = spawn(BINARY, ["view", sample("poe1"), "--no-open"], { env: ENVIRONMENT });
  t.after(() => child.kill());
  const [line] = await once(createInterface(child.stdout), "line");
  const [address] = line.match(/http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}$/);
  assert.match(await (await fetch(address)).text(), /Level 75 Elementalist/);
  assert.equal((await fetch(address.slice(0, -1))).status, 404);
  for (const call of [
    { name: "load_build", arguments: {} },
    { name: "apply_changes", arguments: { edits: STEPS } },
  ]) {
    const result = await (await fetch(address, { method: "POST", body: JSON.stringify(call) })).json();
    assert.match(result.content[0].text, /cannot make that call/);
  }
});
