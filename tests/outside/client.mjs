// node client.mjs SDK TRANSPORT TARGET...: connects, then lists and searches once for each line of stdin.
import { createInterface } from "node:readline";

const [sdk, kind, target, ...args] = process.argv.slice(2);
const paths = sdk.startsWith("client")
  ? ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"]
  : ["index", "streamableHttp", "sse", "stdio"].map((name) => `${sdk}/client/${name}.js`);
const mcp = Object.assign({}, ...(await Promise.all(paths.map((path) => import(path)))));
const transports = {
  http: () => new mcp.StreamableHTTPClientTransport(new URL(target)),
  sse: () => new mcp.SSEClientTransport(new URL(target)),
  stdio: () => new mcp.StdioClientTransport({ command: target, args, env: process.env }),
};

const options = sdk === "client-modern" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const client = new mcp.Client({ name: "check", version: "1" }, options);
client.onerror = (error) => console.error(error);
await client.connect(transports[kind]());
for await (const query of createInterface({ input: process.stdin })) {
  const { tools } = await client.listTools();
  const { content } = await client.callTool({ name: "web_search", arguments: { query } });
  console.log(JSON.stringify([tools[0].name, content[0].text]));
}
client.onerror = undefined; // Closing aborts its own open requests, and some versions report that.
await client.close();
