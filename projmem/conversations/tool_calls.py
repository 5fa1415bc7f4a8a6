"""What a tool call runs and touches, and how it ended, from the shapes that clients give it."""

import json
import os
import re
from typing import Any

from projmem.conversations.shell import programs

_PATH_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path", "files")
_EDITING = re.compile("edit|write|replace|patch|create|insert|delete", re.IGNORECASE)
_READING = re.compile("read|view", re.IGNORECASE)
_SHELL = re.compile("bash|shell|terminal|exec", re.IGNORECASE)
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE)
_VIEWERS = frozenset(("cat", "sed", "head", "tail", "nl", "less", "bat", "type", "get-content"))
_SEARCHERS = frozenset(("rg", "grep", "ls", "find", "cd", "projmem"))
_EXIT_KEYS = ("exit_code", "exitCode", "returncode")
_EXIT_LINE = re.compile(r"^(?:exit code|(?:process|command) exited with code):? (-?\d+)", re.I | re.MULTILINE)
_ECHOED_KEYS = ("command", "cwd", "returnDisplay")


def decoded(value: Any) -> Any:
    """Some clients send objects as JSON text."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def texts(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in _ECHOED_KEYS]
    if isinstance(value, list):
        return [text for item in value for text in texts(item)]
    return [value] if isinstance(value, str) else []


def read_response(response: Any) -> tuple[str, bool | None]:
    """A tool's output, and whether it failed. That is None if the response does not say."""
    response = decoded(response)
    output = "\n".join(texts(response))
    fields = response if isinstance(response, dict) else {}
    if statuses := [fields[key] for key in _EXIT_KEYS if key in fields] or _EXIT_LINE.findall(output):
        return output, any(str(status) != "0" for status in statuses)
    return output, True if fields.get("error") else None


class ToolCall:
    """Paths are made absolute with `folder`, the agent's working folder."""

    def __init__(self, name: str, arguments: Any, folder: str) -> None:
        self.name = name
        given = decoded(arguments)
        self._input: dict[str, Any] = given if isinstance(given, dict) else {"input": given}
        self.folder = os.path.join(folder, "".join(texts(self._input.get("workdir"))))
        self.is_shell = bool(_SHELL.search(name))
        self.command = " ".join(texts(self._input.get("command") or self._input.get("cmd")))

    def _absolute(self, paths: list[str]) -> tuple[str, ...]:
        return tuple(os.path.join(self.folder, path.replace("\\", "/")) for path in paths if path)

    def _named_paths(self) -> list[str]:
        replacements = self._input.get("replacements")
        listed = replacements if isinstance(replacements, list) else ()
        holders = [self._input, *(each for each in listed if isinstance(each, dict))]
        return [path for holder in holders for key in _PATH_KEYS for path in texts(holder.get(key))]

    def edited(self) -> tuple[str, ...]:
        patch = "\n".join([self.command, *texts(self._input.get("input"))])
        named = self._named_paths() if _EDITING.search(self.name) else []
        return self._absolute(named + _PATCHED.findall(patch))

    def read(self) -> tuple[str, ...]:
        if self.is_shell:  # Codex has no tool for reading, and prints files instead
            viewed = [word for name, words in programs(self.command) if name in _VIEWERS for word in words]
            return tuple(filter(os.path.isfile, self._absolute(viewed)))
        return self._absolute(self._named_paths()) if _READING.search(self.name) else ()

    @property
    def only_prints(self) -> bool:
        """Whether the command just shows or searches files, so that an error in its output is a quotation."""
        names = [name for name, _ in programs(self.command)]
        return bool(self.command) and all(name in _VIEWERS or name in _SEARCHERS for name in names)
