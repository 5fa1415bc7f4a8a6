"""Learning from conversations: `learn`, `ProjectMemory.inbox` and `usage`."""

from __future__ import annotations

import builtins
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import projmem
from projmem.api.base import Area, operation
from projmem.api.remembering import Fields, Payload, Remembering, payload_of
from projmem.model.errors import InvalidInputError
from projmem.model.options import Scope
from projmem.model.payload import listed, normalize, words_in
from projmem.model.results import Progress, no_progress
from projmem.search.filters import Words

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


class Inbox(Area):
    """Private drafts of lessons. A draft reaches the project only when someone accepts it."""

    @operation
    def list(self) -> builtins.list[projmem.types.Draft]:
        """The drafts that wait, the most valuable first."""
        from projmem.learning import inbox

        return inbox.waiting(self._workspace)

    @operation
    def accept(
        self,
        ids: Words,
        patch: str | Payload | None = None,
        *,
        scope: Scope = "project",
        replace: bool = False,
        embed: bool = True,
        allow_secrets: bool = False,
        **fields: Unpack[Fields],
    ) -> builtins.list[projmem.types.Saved]:
        """Make each draft a memory. The patch and the fields change it as they would in `update`."""
        from projmem.learning import inbox
        from projmem.model.patch import patched

        drafts, changes = inbox.find(self._workspace, words_in(ids)), normalize(payload_of(patch, fields))
        if drafts[1:] and {"description", "id"} & changes.keys():
            raise InvalidInputError("One text cannot stand for several drafts.", "Accept them one at a time.")
        saved = []
        for draft in drafts:
            record = patched(normalize(inbox.fields_of(self._workspace, draft)), changes, replace=replace)
            remember = Remembering(self._workspace).remember
            saved.append(remember(record, scope=scope, embed=embed, allow_secrets=allow_secrets))
            inbox.close(self._workspace, draft)
        return saved

    @operation
    def reject(self, ids: Words) -> builtins.list[projmem.types.Draft]:
        """Delete the drafts' evidence, and never offer them again."""
        from projmem.learning import inbox

        drafts = inbox.find(self._workspace, words_in(ids))
        for draft in drafts:
            inbox.reject(self._workspace, draft)
        return drafts


class Learning(Area):
    @property
    def inbox(self) -> Inbox:
        """Lessons that were noticed in conversations, and wait for someone to judge them."""
        return Inbox(self._workspace)

    @operation
    def learn(self, paths: Paths | None = None, *, progress: Progress = no_progress) -> projmem.types.Learned:
        """Draft lessons from this project's Claude Code and Codex transcripts, or from all under `paths`."""
        from projmem.learning.from_transcripts import learn

        return learn(
            self._workspace, [Path(path).expanduser().absolute() for path in listed(paths)], progress
        )

    @operation
    def usage(self) -> builtins.list[projmem.types.Usage]:
        """How often each memory was shown and used in this clone, the most helpful first."""
        from projmem.learning.usage import usage

        return list(usage(self._workspace).values())

    @operation
    def note_opened(self, memory_id: str) -> None:
        """Count that someone chose to read this memory, as `projmem get` and MCP's `get_memory` do."""
        from projmem.learning.usage import count

        count(self._workspace, {"opened": [memory_id]})
