"""What was said in a Claude Code or Codex transcript. Both formats are unstable, so odd lines are skipped."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from projmem.model.text import unix_lines
from projmem.model.typed import is_from_person, typed_text

_ROLES = ("user", "assistant")
_NOT_TYPED_FLAGS = ("isMeta", "isCompactSummary", "isSidechain")
_LINES_TO_RECOGNIZE = 200


class Message(NamedTuple):
    """`role` is `user` or `assistant`. `text` is not redacted. `cwd` is the agent's folder, if known."""

    line: int
    role: str
    text: str
    timestamp: str | None = None
    cwd: str | None = None


def _objects(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    number, position = 1, 0
    for line in re.finditer(r"[^\n]+", text):
        number += text.count("\n", position, line.start())
        position = line.end()
        try:
            value = json.loads(line[0].lstrip("\ufeff"))
        except (ValueError, RecursionError):
            continue
        if isinstance(value, dict):
            yield number, value


def _turn(event: dict[str, Any]) -> dict[str, Any] | None:
    """The object with `role` and `content`, wherever this host keeps it."""
    kind = event.get("type")
    if kind in _ROLES and isinstance(event.get("message"), dict):
        return {"role": kind, "content": event["message"].get("content")}
    turn = event.get("payload") if kind == "response_item" else event  # old Codex files have no wrapper
    if isinstance(turn, dict) and turn.get("type") == "message" and turn.get("role") in _ROLES:
        return turn if "content" in turn else None
    return None


def _texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [
        block["text"]
        for block in (content if isinstance(content, list) else ())
        if isinstance(block, dict)
        and block.get("type") in ("text", "input_text", "output_text")
        and isinstance(block.get("text"), str)
    ]


def _is_typed(event: dict[str, Any]) -> bool:
    origin = event.get("origin")
    source = origin.get("kind") if isinstance(origin, dict) else None
    return not any(map(event.get, _NOT_TYPED_FLAGS)) and is_from_person(source)


def _text_or_none(value: Any) -> str | None:
    return value if isinstance(value, str) and value else None


def messages(text: str) -> Iterator[Message]:
    """What the user typed and what the agent answered, without tool calls, tool results or thinking."""
    cwd = None
    for number, event in _objects(text):
        payload = event.get("payload")
        cwd = _text_or_none((payload if isinstance(payload, dict) else event).get("cwd")) or cwd
        turn = _turn(event)
        if turn is None:
            continue
        parts = _texts(turn["content"])
        if turn["role"] == "user":
            parts = list(map(typed_text, parts)) if _is_typed(event) else []
        if said := "\n\n".join(filter(None, map(str.strip, parts))):
            # A JSON escape can spell half a surrogate pair, which no file or database takes.
            said = unix_lines(said.encode(errors="replace").decode())
            yield Message(number, turn["role"], said, _text_or_none(event.get("timestamp")), cwd)


def is_transcript(text: str) -> bool:
    return any(
        _turn(event) is not None or (event.get("type") == "session_meta" and "payload" in event)
        for _, event in islice(_objects(text), _LINES_TO_RECOGNIZE)
    )
