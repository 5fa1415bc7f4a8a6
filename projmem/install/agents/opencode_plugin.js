// OpenCode has plugins in place of hooks. This one passes its events to `projmem hook`.
// For a teammate who lacks projmem, it does nothing.
import { execFile } from "node:child_process";

export const Projmem = async ({ client, directory }) => {
  // For each conversation under way: its parent if it is a subagent, and whether projmem has just asked it.
  const conversations = new Map();

  const hook = (name, id, fields) =>
    new Promise((resolve) => {
      const parent = conversations.get(id)?.parent;
      const event = { hook_event_name: name, cwd: directory, session_id: parent ?? id, agent_id: parent && id };
      const options = { cwd: directory, timeout: 20000, windowsHide: true };
      const child = execFile("projmem", ["hook", "--client", "opencode"], options, (_, reply) => {
        try {
          resolve(JSON.parse(reply));
        } catch {
          resolve({});
        }
      });
      child.stdin?.on("error", () => {}).end(JSON.stringify({ ...event, ...fields }));
    }).catch(() => ({}));

  const endTurn = async (id) => {
    const conversation = conversations.get(id);
    if (!conversation?.isWorking) return;
    const { wasAsked, reply, sender } = conversation;
    Object.assign(conversation, { isWorking: false, wasAsked: false, reply: "" });
    const { ask } = await hook("Stop", id, { stop_hook_active: wasAsked, last_assistant_message: reply });
    if (!ask) return;
    conversation.wasAsked = true;
    await client.session.promptAsync({ path: { id }, body: { ...sender, parts: [{ type: "text", text: ask }] } });
  };

  return {
    "chat.message": async ({ sessionID: id }, { message, parts }) => {
      const replies = [];
      if (!conversations.has(id)) {
        const session = await client.session.get({ path: { id } }).catch(() => ({}));
        conversations.set(id, { parent: session.data?.parentID });
        replies.push(await hook("SessionStart", id));
      }
      const sender = { agent: message.agent, model: message.model };
      Object.assign(conversations.get(id), { isWorking: true, sender });
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      replies.push(await hook("UserPromptSubmit", id, { prompt: typed.map((part) => part.text).join("\n") }));
      const text = replies.flatMap((reply) => reply.inform ?? []).join("\n");
      // The model is sent a synthetic part, and the user is not shown it.
      const place = { id: `${parts.at(-1)?.id ?? `prt_${message.id}`}m`, sessionID: id, messageID: message.id };
      if (text) parts.push({ ...place, type: "text", text, synthetic: true });
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const { block } = await hook("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (block) throw new Error(block);
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (typeof result?.output !== "string") return; // the result of an MCP tool has another shape
      const tool_response = { output: result.output, exit_code: result.metadata?.exit };
      const { inform } = await hook("PostToolUse", sessionID, { tool_name: tool, tool_input: args, tool_response });
      if (inform) result.output += `\n\n${inform}`;
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      Object.assign(conversations.get(sessionID) ?? {}, { reply: text });
    },

    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      if (event.type === "session.compacted") await hook("PreCompact", id);
      // A turn that failed, or that the user stopped, must not be continued.
      if (event.type === "session.error") Object.assign(conversations.get(id) ?? {}, { isWorking: false });
      if (event.type === "session.idle") await endTurn(id).catch(() => {});
    },
  };
};
