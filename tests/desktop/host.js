// Runs in the browser: a host made of the MCP Apps bridge. The test gives it `askServer`.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

window.modelContext = [];

window.show = async (html, input, result) => {
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.style = "width: 100%; border: 0";
  document.body.append(frame);
  const capabilities = { serverTools: {}, updateModelContext: { text: {} } };
  const bridge = new AppBridge(null, { name: "test", version: "1" }, capabilities, { hostContext: { theme: "dark" } });
  bridge.oncalltool = (params) => window.askServer("tools/call", params);
  bridge.onupdatemodelcontext = async ({ content }) => {
    window.modelContext = content;
    return {};
  };
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: input });
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
};
