"""Each client's events and replies, translated to and from our own terms."""

import json
import os
from typing import Any

from projmem.context.event import AgentEvent
from projmem.hooks.tools import ToolCall, texts
from projmem.model.typed import is_from_person, typed_text

CLIENTS = ("claude", "codex", "cursor", "gemini", "vscode")
_PROMPT_EVENTS = ("userpromptsubmit", "beforeagent", "beforesubmitprompt")
_BEFORE_TOOL_EVENTS = ("pretooluse", "beforetool")
_AFTER_TOOL_EVENTS = ("posttooluse", "posttoolusefailure", "aftertool")
_TAKES_NO_CONTEXT = {
    "cursor": (*_PROMPT_EVENTS, *_BEFORE_TOOL_EVENTS),
    "gemini": _BEFORE_TOOL_EVENTS,
    "vscode": _PROMPT_EVENTS,
}
# These say so when a command fails. With the others, output of unknown status is matched too.
_REPORTS_FAILURE = ("claude", "cursor", "gemini")


class Message:
    """One event as a client sent it."""

    def __init__(self, payload: dict[str, Any], client: str) -> None:
        self._payload = payload
        # Cursor and VS Code also run the hooks in Claude Code's settings.
        self.client = (
            "cursor" if "cursor_version" in payload else "vscode" if "sessionId" in payload else client
        )
        self.name = self._first("hook_event_name", "hookEventName")
        self.session = self._first("conversation_id", "session_id", "sessionId")

    def _first(self, *keys: str) -> str:
        return next((text for key in keys for text in texts(self._payload.get(key)) if text), "")

    @property
    def folders(self) -> list[str]:
        """Where to look for the project, best first. The agent may have left it with `cd`."""
        named = [*texts(self._payload.get("cwd")), *texts(self._payload.get("workspace_roots"))]
        return [folder for folder in (*named, os.environ.get("CLAUDE_PROJECT_DIR")) if folder] or [
            os.getcwd()
        ]

    def event(self) -> AgentEvent | None:
        """None for an event that memory has no part in."""
        name, agent = self.name.lower(), self._first("agent_id")
        takes_context = name not in _TAKES_NO_CONTEXT.get(self.client, ())
        if name == "sessionstart":
            is_emptied = self._first("source") in ("compact", "clear")
            return AgentEvent("emptied" if is_emptied else "start", agent=agent)
        # Gemini CLI sends an automatic PreCompress before each turn, whether or not it then compresses.
        if name == "precompact" or (name == "precompress" and self._first("trigger") != "auto"):
            return AgentEvent("emptied", agent=agent, takes_context=False)
        if name in _PROMPT_EVENTS:
            prompt = typed_text(self._first("prompt")) if is_from_person(self._first("source")) else ""
            return AgentEvent("prompt", prompt, agent=agent, takes_context=takes_context)
        if name not in (*_BEFORE_TOOL_EVENTS, *_AFTER_TOOL_EVENTS):
            return None
        call = ToolCall(self._payload, self.folders[0])
        return AgentEvent(
            "tool",
            read=call.read(),
            edited=call.edited(),
            command=call.command,
            error=call.error(reports_failure=self.client in _REPORTS_FAILURE),
            agent=agent,
            takes_context=takes_context,
        )

    def reply(self, text: str) -> str:
        """ASCII JSON, which no console encoding can spoil. It never holds a decision."""
        if self.client == "cursor":
            return json.dumps({"additional_context": text})
        return json.dumps({"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}})
