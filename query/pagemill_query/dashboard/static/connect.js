// A snippet for each MCP client. None holds the caller's own key.

import { session, storedKey } from "./api.js";
import { action, card, el, notice, soft } from "./dom.js";

const json = (value) => JSON.stringify(value, null, 2);

function snippets() {
  const { keysOn } = session.identity;
  // The laptop's daemon changes its port, so its clients start `pagemill mcp` instead.
  if (!keysOn && storedKey()) {
    const server = { command: "pagemill", args: ["mcp"] };
    const toml = '[mcp_servers.pagemill]\ncommand = "pagemill"\nargs = ["mcp"]';
    return { claude: "claude mcp add pagemill -- pagemill mcp", server, typed: { type: "stdio", ...server }, windsurf: server, toml };
  }
  const url = new URL("mcp", location.href).href;
  const headers = keysOn ? { headers: { Authorization: "Bearer YOUR_KEY" } } : {};
  return {
    claude: `claude mcp add --transport http pagemill ${url}${keysOn ? ' --header "Authorization: Bearer YOUR_KEY"' : ""}`,
    server: { url, ...headers },
    typed: { type: "http", url, ...headers },
    windsurf: { serverUrl: url, ...headers },
    toml: `[mcp_servers.pagemill]\nurl = "${url}"${keysOn ? '\nbearer_token_env_var = "PAGEMILL_API_KEY"' : ""}`,
  };
}

export function connectView() {
  const { claude, server, typed, windsurf, toml } = snippets();
  const clients = [
    ["Claude Code", "in a terminal", claude],
    ["Codex", "~/.codex/config.toml", toml],
    ["Cursor", ".cursor/mcp.json", json({ mcpServers: { pagemill: server } })],
    ["VS Code", ".vscode/mcp.json", json({ servers: { pagemill: typed } })],
    ["Windsurf", "~/.codeium/windsurf/mcp_config.json", json({ mcpServers: { pagemill: windsurf } })],
  ];
  const cards = clients.map(([name, place, text]) => {
    const copy = action("Copy", () => navigator.clipboard.writeText(text).then(() => (copy.textContent = "Copied")), `Copy for ${name}`);
    return card([name, " ", soft(place)], el("pre", {}, text), navigator.clipboard && el("p", {}, copy));
  });
  return [
    el("h1", {}, "Connect an agent"),
    notice("In a repository, ", el("code", {}, "pagemill init --client NAME"), " does this for you."),
    el("div.halves", {}, cards),
  ];
}
