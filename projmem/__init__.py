"""Project memory for coding agents, kept in git."""

__version__ = "0.1.0"

TYPE_CHECKING = False  # importing `typing` would cost a hook as much as its own work
if TYPE_CHECKING:
    from projmem import types as types
    from projmem.api.project_memory import ProjectMemory
    from projmem.conversations.event import AgentEvent
    from projmem.embedding.base import Embedder
    from projmem.model.errors import (
        InvalidInputError,
        NoStoreError,
        NotFoundError,
        ProjmemError,
        ProjmemWarning,
        SecretError,
    )
    from projmem.model.memory import Memory
    from projmem.search.hit import Hit
    from projmem.workspace.entry import Entry
    from projmem.workspace.request import EmbeddingPolicy

__all__ = [
    "AgentEvent",
    "Embedder",
    "EmbeddingPolicy",
    "Entry",
    "Hit",
    "InvalidInputError",
    "Memory",
    "NoStoreError",
    "NotFoundError",
    "ProjectMemory",
    "ProjmemError",
    "ProjmemWarning",
    "SecretError",
]
_HOMES = {
    "AgentEvent": "conversations.event",
    "Embedder": "embedding.base",
    "EmbeddingPolicy": "workspace.request",
    "Entry": "workspace.entry",
    "Hit": "search.hit",
    "Memory": "model.memory",
    "ProjectMemory": "api.project_memory",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Names load on first use, because every command starts by importing this package."""
        from importlib import import_module

        if name == "types":  # the API's annotations name it, and `typing.get_type_hints` evaluates them
            return import_module("projmem.types")
        if name not in __all__:
            raise AttributeError(f"module 'projmem' has no attribute '{name}'")
        return getattr(import_module(f"projmem.{_HOMES.get(name, 'model.errors')}"), name)
