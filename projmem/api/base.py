"""What the areas of the API share."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from projmem.workspace.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R")
A = TypeVar("A", bound="Area")


class Area:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace


def operation(method: Callable[Concatenate[A, P], R]) -> Callable[Concatenate[A, P], R]:
    """A public method: it runs alone on its workspace, sees the files as they are, and raises our errors."""

    @functools.wraps(method)
    def run(self: A, /, *args: P.args, **kwargs: P.kwargs) -> R:
        with self._workspace.operation():
            return method(self, *args, **kwargs)

    return run
