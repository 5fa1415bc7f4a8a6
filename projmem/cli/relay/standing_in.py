"""Giving the server, for one call, the caller's folder, variables and standard streams."""

import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from typing import Any

from projmem.api.warm import Declined
from projmem.cli.relay.likeness import CALLERS_OWN

Printed = list[tuple[int, bytes]]


class _Output(io.RawIOBase):
    """Both outputs add to one list, which keeps their order."""

    def __init__(self, descriptor: int, is_terminal: bool, printed: Printed) -> None:
        self._descriptor = descriptor
        self._is_terminal = is_terminal
        self._printed = printed

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._is_terminal

    def write(self, data: Any) -> int:
        self._printed.append((self._descriptor, bytes(data)))
        return len(data)


class _UnsentInput(io.BytesIO):
    def read(self, size: int | None = -1) -> bytes:
        raise Declined

    read1 = read


def _callers_own(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: environment[name] for name in filter(CALLERS_OWN.fullmatch, environment)}


def _change_variables(old: Mapping[str, str], new: Mapping[str, str]) -> None:
    for name in old.keys() - new.keys():
        os.environ.pop(name, None)
    os.environ.update(new.items() - old.items())


@contextmanager
def standing_in(call: dict[str, Any]) -> Iterator[Printed]:
    """These belong to the whole process, so no tool call may run meanwhile."""
    printed: Printed = []
    streams = sys.stdin, sys.stdout, sys.stderr
    ours, theirs = _callers_own(os.environ), _callers_own(call["environment"])
    try:
        _change_variables(ours, theirs)
        sys.stdin = io.TextIOWrapper(_UnsentInput() if call["input"] is None else io.BytesIO(call["input"]))
        sys.stdout, sys.stderr = (
            io.TextIOWrapper(
                _Output(descriptor, is_terminal, printed),  # type: ignore[type-var]
                encoding,
                "backslashreplace",
                write_through=True,
            )
            for descriptor, (is_terminal, encoding) in enumerate(call["outputs"], 1)
        )
        with chdir(call["folder"]):
            yield printed
    finally:
        sys.stdin, sys.stdout, sys.stderr = streams
        _change_variables(theirs, ours)
