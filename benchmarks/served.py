"""Hooks, searches and `add` with a running server and without, at two sizes of store."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import notes
from timing import PROJMEM, Run, run, side_by_side

_WARM_UP_SECONDS = 4
Work = Callable[[str], Run]


def hook(store: Path, name: str, **fields: object) -> Run:
    event = {"hook_event_name": name, "session_id": "benchmark", "cwd": str(store), **fields}
    return run([PROJMEM, "hook"], store, json.dumps(event), is_silent=True)


def works(store: Path) -> dict[str, Work]:
    command = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    return {
        "hook before a command": lambda _: hook(store, "PreToolUse", **command),
        "hook after a command": lambda _: hook(
            store, "PostToolUse", **command, tool_response={"stdout": "ok"}
        ),
        "hook on a prompt": lambda text: hook(store, "UserPromptSubmit", prompt=text),
        "hook at a start": lambda _: hook(store, "SessionStart", source="clear"),
        "hybrid search": lambda text: run([PROJMEM, "search", "--json", text], store),
        "add": lambda text: run([PROJMEM, "add", f"{text} {os.urandom(3).hex()}"], store),
    }


@contextmanager
def server(store: Path) -> Iterator[None]:
    with subprocess.Popen([PROJMEM, "mcp"], cwd=store, stdin=subprocess.PIPE):
        time.sleep(_WARM_UP_SECONDS)
        yield


def show(title: str, stores: list[Path], texts: list[str]) -> None:
    print(f"{title:24}    first, ms  bare starts   last, ms  last / first")
    for name in works(stores[0]):
        bare, *times = side_by_side(
            texts,
            lambda _: run([sys.executable, "-c", "pass"], stores[0], is_silent=True),
            *(works(store)[name] for store in stores),
        )
        figures = (1000 * times[0], times[0] / bare, 1000 * times[-1], times[-1] / times[0])
        print(f"{name:24}" + "".join(f"{figure:12.1f}" for figure in figures), f"  bare {1000 * bare:.1f} ms")
    for store in stores:
        notes.git(store, "clean", "-fq")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="the folder that benchmarks/retrieval.py takes")
    parser.add_argument("work", type=Path, help="a scratch folder; its stores are reused")
    parser.add_argument("--sizes", type=int, nargs=2, default=[1000, 100_000])
    parser.add_argument("--runs", type=int, default=15)
    arguments = parser.parse_args()
    cases, work = arguments.cases, arguments.work.resolve()
    os.environ["PROJMEM_HOME"] = str(work / "home")
    small, large = (
        notes.build_store(work / f"projmem-{size}", notes.notes(cases, size), real_vectors=size <= 1000)
        for size in arguments.sizes
    )
    texts = notes.queries(cases, arguments.runs + 1)
    with server(small), server(large):
        show("With a server", [small, large], texts)
    show("Without", [small], texts)


if __name__ == "__main__":
    main()
