// Written by `devtwin setup opencode`, which replaces this file. It runs devtwin's hooks as
// Claude Code would, and does nothing where devtwin is not installed.
import { execFile } from "node:child_process"

const PARTS = []
const OPTIONS = []

export const Devtwin = async ({ client, directory }) => {
  const parents = new Map()
  const briefed = new Set()
  const compacted = new Set()
  const planning = new Set()
  const mayStop = new Set()

  const run = (part, flags, id, fields) =>
    new Promise((resolve) => {
      if (!PARTS.includes(part)) return resolve()
      const args = ["brief", "--hook", "opencode", ...flags, ...OPTIONS]
      const child = execFile("devtwin", args, { timeout: 20000 }, (_, out) => {
        try {
          const answer = JSON.parse(out)
          resolve(answer.reason ?? answer.hookSpecificOutput.additionalContext)
        } catch {
          resolve()
        }
      })
      const who = parents.has(id) ? { session_id: parents.get(id), agent_id: id } : { session_id: id }
      const mode = planning.has(id) ? "plan" : "default"
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify({ ...who, cwd: directory, permission_mode: mode, ...fields }))
    })

  const afterCompaction = (id) =>
    compacted.delete(id) && !parents.has(id) && run("Start hook", [], id, { source: "compact" })

  const atPrompt = async (id) => {
    if (briefed.has(id)) return (await afterCompaction(id)) || run("prompt hook", ["--prompt"], id)
    briefed.add(id)
    if (parents.has(id)) return run("subagent hook", ["--subagent"], id)
    return run("Start hook", [], id, { source: "resume" })
  }

  return {
    config: async (config) => {
      const command = ["devtwin", "mcp", "--agent", "opencode"]
      if (PARTS.includes("MCP server")) (config.mcp ??= {}).devtwin ??= { type: "local", command }
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      planning[message.agent === "plan" ? "add" : "delete"](sessionID)
      const text = await atPrompt(sessionID)
      if (!text) return
      const id = `${parts.at(-1)?.id ?? "prt_"}devtwin`
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.DEVTWIN_OPENCODE_SESSION = parents.get(sessionID) ?? sessionID
    },

    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      const use = { tool_name: tool, tool_input: args, tool_response: result.output }
      const said = [await afterCompaction(sessionID), await run("tool hook", ["--after-tool"], sessionID, use)]
      for (const text of said.filter(Boolean)) {
        if (result.content) result.content.push({ type: "text", text })
        else result.output += `\n\n${text}`
      }
    },

    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID
      if (type === "session.created" && properties.info.parentID) {
        const { parentID } = properties.info
        parents.set(properties.info.id, parents.get(parentID) ?? parentID)
      }
      if (type === "session.compacted") compacted.add(id)
      if (type === "session.error") mayStop.add(id)
      if (type !== "session.idle" || parents.has(id) || mayStop.delete(id)) return
      const text = await run("Stop hook", ["--stop"], id)
      if (!text) return
      mayStop.add(id)
      await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text }] } })
    },
  }
}
