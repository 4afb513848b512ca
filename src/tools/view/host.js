// Calls the server's tools: through an MCP Apps host, or at the page's own address.
/* exported server, connect, callTool, tellModel */

/**
 * @typedef {{ build: string, proposal: string | null, html?: string }} ForPage
 * @typedef {{ content?: { text?: string }[], isError?: boolean, _meta?: Record<string, ForPage | undefined> }} ToolResult
 */

const META_KEY = "pathofbuilding/view";
const server = document.documentElement.dataset.server;

/** @type {Map<number, { resolve: (result: any) => void, reject: (error: Error) => void }>} */
const awaited = new Map();
/** @type {string[]} A host keeps only the last update, so each repeats the earlier ones. */
const told = [];
/** @type {ForPage | undefined} */
let subject;
let lastId = 0;

/** @param {object} message */
function post(message) {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

/**
 * @param {string} method
 * @param {object} params
 * @returns {Promise<any>}
 */
function request(method, params) {
  return new Promise((resolve, reject) => {
    awaited.set(++lastId, { resolve, reject });
    post({ id: lastId, method, params });
  });
}

/** @param {{ theme?: string } | undefined} context */
function followTheme(context) {
  if (context?.theme) document.documentElement.style.colorScheme = context.theme;
}

/** @param {ToolResult} result */
function read(result) {
  const text = result.content?.[0]?.text ?? "";
  if (result.isError) throw new Error(text.split("\n")[0]);
  return { text, forPage: result._meta?.[META_KEY] };
}

/** Ends when the host has passed on the result of the call that opened the page. */
async function connect() {
  /** @type {Promise<ToolResult>} */
  const opening = new Promise((resolve, reject) => {
    addEventListener("message", ({ source, data }) => {
      if (source !== parent || data?.jsonrpc !== "2.0") return;
      const { id, method, params, result, error } = data;
      if (method === "ui/notifications/tool-result") resolve(params);
      else if (method === "ui/notifications/tool-cancelled") reject(new Error("The call was cancelled."));
      else if (method === "ui/notifications/host-context-changed") followTheme(params);
      else if (method && id !== undefined) post({ id, result: {} });
      else if (error) awaited.get(id)?.reject(new Error(error.message));
      else if (!method) awaited.get(id)?.resolve(result);
      if (!method) awaited.delete(id);
    });
  });
  const appInfo = { name: "pathofbuilding-mcp", version: "1" };
  const { hostContext } = await request("ui/initialize", {
    appInfo,
    appCapabilities: {},
    protocolVersion: "2026-01-26",
  });
  followTheme(hostContext);
  post({ method: "ui/notifications/initialized" });
  new ResizeObserver(() => {
    post({ method: "ui/notifications/size-changed", params: { height: Math.ceil(document.body.offsetHeight) } });
  }).observe(document.body);
  subject = read(await opening).forPage;
}

/**
 * Calls a tool on the page's build, and where it takes `steps`, on the page's plan.
 * @param {string} name
 * @param {Record<string, unknown>} own
 */
async function callTool(name, own) {
  if (server === "host") {
    const proposal = "steps" in own && subject?.proposal ? { proposal: subject.proposal } : {};
    return read(await request("tools/call", { name, arguments: { ...own, build: subject?.build, ...proposal } }));
  }
  const response = await fetch(location.pathname, {
    method: "POST",
    body: JSON.stringify({ name, arguments: own }),
  }).catch(() => {
    throw new Error("The server has stopped. Ask for the page again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return read(await response.json());
}

/**
 * Without a host, the server itself tells the model, in its next reply.
 * @param {string} text
 */
async function tellModel(text) {
  if (server !== "host") return;
  told.push(text);
  // A host need not take it, and the change has been made in any case.
  await request("ui/update-model-context", { content: [{ type: "text", text: told.slice(-10).join("\n\n") }] }).catch(
    () => {},
  );
}
