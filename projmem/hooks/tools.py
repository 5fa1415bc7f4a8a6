"""What a tool call touched and whether it failed, from the shapes that clients give it."""

import json
import os
import re
import shlex
from typing import Any

_PATH_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path", "files")
_EDITING = re.compile("edit|write|replace|patch|create|insert|delete", re.IGNORECASE)
_READING = re.compile("read|view", re.IGNORECASE)
_SHELL = re.compile("bash|shell|terminal|exec", re.IGNORECASE)
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE)
_VIEWERS = frozenset(("cat", "sed", "head", "tail", "nl", "less", "bat", "type", "get-content"))
_SEARCHERS = frozenset(("rg", "grep", "ls", "find", "cd", "projmem"))
_COMMAND_WIDTH = 4000
_EXIT_KEYS = ("exit_code", "exitCode", "returncode")
_EXIT_LINE = re.compile(r"^(?:exit code|(?:process|command) exited with code):? (-?\d+)", re.I | re.MULTILINE)
_ECHOED_KEYS = ("command", "cwd", "returnDisplay")


def decoded(value: Any) -> Any:
    """Some clients send objects as JSON text."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except ValueError:
            return value
    return value


def texts(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in _ECHOED_KEYS]
    if isinstance(value, list):
        return [text for item in value for text in texts(item)]
    return [value] if isinstance(value, str) else []


class ToolCall:
    def __init__(self, payload: dict[str, Any], folder: str) -> None:
        self._payload = payload
        self._name = str(payload.get("tool_name") or "")
        given = decoded(payload.get("tool_input"))
        self._input: dict[str, Any] = given if isinstance(given, dict) else {"input": given}
        self._folder = os.path.join(folder, "".join(texts(self._input.get("workdir"))))
        self.is_shell = bool(_SHELL.search(self._name))
        self.command = " ".join(texts(self._input.get("command") or self._input.get("cmd")))

    def _absolute(self, paths: list[str]) -> tuple[str, ...]:
        return tuple(os.path.join(self._folder, path.replace("\\", "/")) for path in paths if path)

    def _named_paths(self) -> list[str]:
        holders = [self._input, *(r for r in self._input.get("replacements") or () if isinstance(r, dict))]
        return [path for holder in holders for key in _PATH_KEYS for path in texts(holder.get(key))]

    def edited(self) -> tuple[str, ...]:
        patch = "\n".join([self.command, *texts(self._input.get("input"))])
        named = self._named_paths() if _EDITING.search(self._name) else []
        return self._absolute(named + _PATCHED.findall(patch))

    def read(self) -> tuple[str, ...]:
        if self.is_shell:  # Codex has no tool for reading, and prints files instead
            viewed = [word for name, words in _programs(self.command) if name in _VIEWERS for word in words]
            return tuple(filter(os.path.isfile, self._absolute(viewed)))
        return self._absolute(self._named_paths()) if _READING.search(self._name) else ()

    def error(self, *, reports_failure: bool) -> str:
        """The output of a failed call. Unless the client `reports_failure`, any command may have failed."""
        if stated := texts(self._payload.get("error") or self._payload.get("error_message")):
            return "" if self._payload.get("is_interrupt") else "\n".join(stated)
        if not self.is_shell:
            return ""
        response = decoded(self._payload.get("tool_response") or self._payload.get("tool_output"))
        output = "\n".join(texts(response))
        fields = response if isinstance(response, dict) else {}
        statuses = [fields[key] for key in _EXIT_KEYS if key in fields] or _EXIT_LINE.findall(output)
        if statuses:
            return output if any(str(status) != "0" for status in statuses) else ""
        only_prints = all(name in _VIEWERS or name in _SEARCHERS for name, _ in _programs(self.command))
        might_have_failed = not (reports_failure or (self.command and only_prints))
        return output if fields.get("error") or might_have_failed else ""


def _programs(command: str) -> list[tuple[str, list[str]]]:
    """Each program in a shell command, with its arguments."""
    found = []
    for part in re.findall(r"""(?:'[^']*'|"[^"]*"|[^|;&\n])+""", command[:_COMMAND_WIDTH]):
        try:
            words = shlex.split(part)
        except ValueError:
            words = part.split()
        found += [(words[0].lower(), words[1:])] if words else []
    return found
