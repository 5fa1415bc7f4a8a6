"""What earlier imports stored, for readers that must split or place a file as it was the first time."""

from pathlib import Path

from projmem.transfer.matching import stored_memories
from projmem.transfer.origins import Origins, tokens
from projmem.workspace.workspace import Workspace


class StoredOrigins:
    def __init__(self, workspace: Workspace, requested_scope: str) -> None:
        self._workspace = workspace
        self._requested_scope = requested_scope
        self._tokens: dict[str, set[str]] = {}

    def has(self, path: Path, scope: str | None, key: str) -> bool:
        """Whether the scope, by default the one being imported into, has that entry of that file."""
        scope = scope or self._requested_scope
        if self._requested_scope not in ("project", scope):
            return False  # every entry goes to the private scope that was asked for
        if scope not in self._tokens:
            stored = stored_memories(self._workspace.store(scope))
            self._tokens[scope] = {token for old in stored for token in tokens(old.source, old.id)}
        return Origins(self._workspace).of(scope, "", path, key).token in self._tokens[scope]
