// Usage: node client.mjs SDK_FOLDER CALLS_AS_JSON. Prints the tools' names and each call's result.
import { createRequire } from "node:module";
import { resolve } from "node:path";

const [folder, calls] = process.argv.slice(2);
const require = createRequire(resolve(folder, "package.json"));
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

const client = new Client({ name: "gemini-cli-mcp-client", version: "1" });
await client.connect(new StdioClientTransport({ command: "devtwin", args: ["mcp"] }));
const tools = (await client.listTools()).tools.map((tool) => tool.name);
const results = [];
for (const call of JSON.parse(calls)) results.push(await client.callTool(call));
await client.close();
console.log(JSON.stringify({ tools, results }));
