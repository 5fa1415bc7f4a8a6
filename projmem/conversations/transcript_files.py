"""Claude Code's and Codex's transcript files. Both formats are unstable, so odd lines are skipped."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from projmem.conversations.tool_calls import ToolCall, decoded, read_response
from projmem.conversations.transcript import Item, Prompt, Reply, Step, ToolResult
from projmem.conversations.typed import is_from_person, typed_text
from projmem.model.text import encoding_of, unix_lines

_ROLES = ("user", "assistant")
_NOT_TYPED_FLAGS = ("isMeta", "isCompactSummary", "isSidechain")
_CALLS = ("tool_use", "function_call", "custom_tool_call")
_RESULTS = ("tool_result", "function_call_output", "custom_tool_call_output")
_CODEX_HEADER = re.compile(r"\A(?:[A-Z][^\n]{0,80}\n){1,5}?Output:\n")
_LINES_TO_RECOGNIZE = 200
_LONGEST_LINE = 32 * 1024 * 1024
_MOST_UNANSWERED = 200
# Codex answers a slow command with a number, and its output comes with later calls that name the number.
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)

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

    def __init__(
        self, cwd: str | None = None, conversation: str = "", running: dict[str, str] | None = None
    ) -> None:
        """The arguments resume the work of an earlier reader."""
        self.cwd = cwd
        self.conversation = conversation
        self._unanswered = {
            key: ToolCall("shell", {"command": command}, cwd or "")
            for key, command in (running or {}).items()
        }

    def running(self) -> dict[str, str]:
        """The commands that have no result yet, by the id of their call."""
        return {key: call.command for key, call in self._unanswered.items() if call.is_shell}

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
            if block.get("type") in _CALLS and (call := self._call(block)):
                yield call
            elif block.get("type") in _RESULTS and (result := self._result(block)):
                yield result

    def _call(self, block: Json) -> ToolCall | None:
        """None for a call that only waits for an earlier command."""
        arguments = decoded(block.get("input") or block.get("arguments"))
        awaited = arguments.get("session_id") if isinstance(arguments, dict) else None
        earlier = self._unanswered.pop(f"process {awaited}", None)
        call = earlier or ToolCall(_text(block.get("name")), arguments, self.cwd or "")
        self._unanswered[_text(block.get("call_id") or block.get("id"))] = call
        if len(self._unanswered) > _MOST_UNANSWERED:
            del self._unanswered[next(iter(self._unanswered))]
        return None if earlier else call

    def _result(self, block: Json) -> ToolResult | None:
        call = self._unanswered.pop(_text(block.get("call_id") or block.get("tool_use_id")), None)
        if call is None:
            return None
        if block["type"] == "tool_result":
            return ToolResult(call, "\n".join(_texts(block.get("content"))), bool(block.get("is_error")))
        output, failed = read_response(block.get("output"))
        if running := _STILL_RUNNING.search(output[:300]):
            self._unanswered[f"process {running[1]}"] = call
            return None
        return ToolResult(call, _text(_CODEX_HEADER.sub("", output, count=1)), failed)


def read_lines(path: Path, offset: int = 0) -> Iterator[tuple[str, int]]:
    """Each line from a byte offset on, with the offset after it. A line still being written is left."""
    with open(path, "rb") as file:
        encoding = encoding_of(file.read(200))
        if not encoding.startswith(
            "utf-8"
        ):  # offsets within such a file are not tracked, so it is read whole
            with open(path, encoding=encoding, errors="replace") as text:
                yield from ((line, 0) for line in iter(lambda: text.readline(_LONGEST_LINE), ""))
            yield "", path.stat().st_size
            return
        file.seek(offset)
        while data := file.readline(_LONGEST_LINE):  # a longer line comes in pieces, which are not JSON
            line = data.decode(errors="replace")
            if data.endswith(b"\n") or len(data) == _LONGEST_LINE or _parsed(line):
                yield line, file.tell()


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
