"""Cutting commands, errors and paths down to what may be kept: short, redacted and not tied to a machine."""

from __future__ import annotations

import os
import posixpath
import shlex
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from projmem.model.command_line import invocations
from projmem.model.text import clip, one_line

if TYPE_CHECKING:
    from projmem.learning.seen_secrets import SeenSecrets

_WIDTH = 300
_WORD_WIDTH = 80
_SCANNED = 20_000


class Excerpts:
    """`base` is the repository's top as the conversation names it. `marks` is an earlier `secret_marks`.

    Paths count from the top, because all the stores of a repository share one inbox.
    """

    def __init__(self, base: str, marks: dict[str, int] | None = None) -> None:
        self._base = base.replace("\\", "/").rstrip("/")
        self.secret_marks = marks or {}

    @cached_property
    def _secrets(self) -> SeenSecrets:
        from projmem.learning.seen_secrets import SeenSecrets

        return SeenSecrets(self.secret_marks)

    def note_secrets(self, *texts: str) -> bool:
        """Their secrets are masked in every later excerpt. Returns whether any is new."""
        are_new = [self._secrets.note(text[:_SCANNED]) for text in texts]
        self.secret_marks = self._secrets.marks
        return any(are_new)

    def masked(self, excerpt: str) -> str:
        """An earlier excerpt, without the secrets noted since."""
        return self._secrets.masked(excerpt)

    def _portable(self, text: str) -> str:
        from projmem.model.secrets import redact

        # Redacted before it is cut, because half a secret would not be recognised.
        self.note_secrets(text)
        text = self.masked(redact(text[:_SCANNED]))
        if os.path.isabs(self._base):
            text = text.replace(f"{self._base}/", "")
        home = str(Path.home()).rstrip("/")
        return text.replace(f"{home}/", "~/") if home else text

    def text(self, text: str, width: int = _WIDTH) -> str:
        return one_line(self._portable(text), width)

    def output(self, output: str) -> str:
        """Its start and end, with the line breaks."""
        text = self._portable(output) if len(output) <= _SCANNED else ""
        return text if len(text) <= 4 * _WIDTH else f"{text[: 2 * _WIDTH]}\n{text[-2 * _WIDTH :]}"

    def command(self, command: str) -> str:
        """A long one loses its long arguments, such as scripts, and stays a valid command line."""
        command = self._portable(command).strip()
        if len(command) > _WIDTH or "\n" in command:
            parts = []
            for call in invocations(command):
                words = ("..." if len(word) > _WORD_WIDTH or "\n" in word else word for word in call.words)
                operator = call.follows if call.follows in ("&&", "||", "|") else ";"
                parts += [shlex.join([*call.assignments, *words]), operator]
            command = " ".join(parts[:-1])
        return clip(one_line(command), _WIDTH)

    def folder(self, folder: str) -> str:
        return self.path(folder) or "outside the project"

    def path(self, path: str) -> str | None:
        """The path from the base, or None if it lies outside."""
        whole = posixpath.normpath(path.replace("\\", "/"))
        base = posixpath.normpath(self._base)
        if whole == base:
            return "."
        if whole.startswith(f"{base}/"):
            return whole[len(base) + 1 :]
        return None if posixpath.isabs(whole) or whole.startswith("..") else whole
