"""Claude Code's and Codex's transcript files. Both formats are unstable, so odd lines are skipped."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from projmem.conversations.tool_calls import ToolCall, read_response
from projmem.conversations.transcript import Item, Prompt, Reply, Step, ToolResult
from projmem.conversations.typed import is_from_person, typed_text
from projmem.model.text import unix_lines

_ROLES = ("user", "assistant")
_NOT_TYPED_FLAGS = ("isMeta", "isCompactSummary", "isSidechain")
_CALLS = ("tool_use", "function_call", "custom_tool_call")
_RESULTS = ("tool_result", "function_call_output", "custom_tool_call_output")
_LINES_TO_RECOGNIZE = 200

Json = dict[str, Any]


class Message(NamedTuple):
    """A prompt, whose `role` is `user`, or a reply, whose `role` is `assistant`."""

    line: int
    role: str
    text: str
    timestamp: str | None = None
    cwd: str | None = None


def _parsed(line: str) -> Json:
    try:
        value = json.loads(line.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    """A JSON escape can spell half a surrogate pair, which no file or database takes."""
    return unix_lines(value.encode(errors="replace").decode()) if isinstance(value, str) else ""


def _body(event: Json) -> Json:
    """Codex wraps each item in a `payload`, except in its oldest files."""
    payload = event.get("payload")
    return payload if isinstance(payload, dict) else event


def _turn(event: Json) -> Json | None:
    """The object with `role` and `content`, wherever this client keeps it."""
    kind = event.get("type")
    if kind in _ROLES and isinstance(event.get("message"), dict):
        return {"role": kind, "content": event["message"].get("content")}
    turn = _body(event) if kind == "response_item" else event
    return (
        turn if turn.get("type") == "message" and turn.get("role") in _ROLES and "content" in turn else None
    )


def _blocks(content: Any) -> list[Json]:
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def _texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [_text(content)]
    kinds = ("text", "input_text", "output_text")
    return [_text(block.get("text")) for block in _blocks(content) if block.get("type") in kinds]


def _is_typed(event: Json) -> bool:
    origin = event.get("origin")
    source = origin.get("kind") if isinstance(origin, dict) else None
    return not any(map(event.get, _NOT_TYPED_FLAGS)) and is_from_person(source)


def _said(event: Json, turn: Json) -> Iterator[Item]:
    parts = _texts(turn["content"])
    if turn["role"] == "user":
        parts = list(map(typed_text, parts)) if _is_typed(event) else []
    if said := "\n\n".join(filter(None, map(str.strip, parts))):
        yield Prompt(said) if turn["role"] == "user" else Reply(said)


class TranscriptReader:
    """Takes a file's lines in order, so that a file of any size can be streamed."""

    def __init__(self) -> None:
        self.cwd: str | None = None
        self.conversation = ""
        self._unanswered: dict[str, ToolCall] = {}

    def read(self, line: str, number: int = 0) -> Iterator[Step]:
        event = _parsed(line)
        body = _body(event)
        self.cwd = _text(body.get("cwd")) or self.cwd
        named = body.get("id") if event.get("type") == "session_meta" else event.get("sessionId")
        self.conversation = _text(named) or self.conversation
        agent = (_text(event.get("agentId")) or "subagent") if event.get("isSidechain") else ""
        for item in self._items(event):
            yield Step(
                item, number, _text(event.get("timestamp")) or None, self.cwd, self.conversation, agent
            )

    def _items(self, event: Json) -> Iterator[Item]:
        if turn := _turn(event):
            yield from _said(event, turn)
        for block in _blocks(turn["content"]) if turn else [_body(event)]:
            if block.get("type") in _CALLS:
                yield self._call(block)
            elif block.get("type") in _RESULTS and (result := self._result(block)):
                yield result

    def _call(self, block: Json) -> ToolCall:
        call = ToolCall(
            _text(block.get("name")), block.get("input") or block.get("arguments"), self.cwd or ""
        )
        self._unanswered[_text(block.get("call_id") or block.get("id"))] = call
        return call

    def _result(self, block: Json) -> ToolResult | None:
        call = self._unanswered.pop(_text(block.get("call_id") or block.get("tool_use_id")), None)
        if call is None:
            return None
        if block["type"] == "tool_result":
            return ToolResult(call, "\n".join(_texts(block.get("content"))), bool(block.get("is_error")))
        output, failed = read_response(block.get("output"))
        return ToolResult(call, _text(output), failed)


def _numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    number, position = 1, 0
    for line in re.finditer(r"[^\n]+", text):
        number += text.count("\n", position, line.start())
        position = line.end()
        yield number, line[0]


def messages(text: str) -> Iterator[Message]:
    """What the person typed and what the agent answered, without tool calls and their results."""
    reader = TranscriptReader()
    for number, line in _numbered_lines(text):
        for step in reader.read(line, number):
            if isinstance(step.item, Prompt | Reply):
                role = "user" if isinstance(step.item, Prompt) else "assistant"
                yield Message(number, role, step.item.text, step.timestamp, step.cwd)


def is_transcript(text: str) -> bool:
    events = filter(None, (_parsed(line) for _, line in _numbered_lines(text)))
    return any(
        _turn(event) is not None or (event.get("type") == "session_meta" and "payload" in event)
        for event in islice(events, _LINES_TO_RECOGNIZE)
    )
