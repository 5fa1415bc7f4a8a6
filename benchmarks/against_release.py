"""This checkout beside an earlier one, on the same notes in one run, with no server."""

import argparse
import compileall
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import notes
from timing import PROJMEM, Run, hooks_share, run, side_by_side

CHECKOUT = Path(__file__).resolve().parent.parent


@contextmanager
def using(checkout: Path) -> Iterator[None]:
    """The `projmem` command and the git hooks then run this checkout's code."""
    os.environ["PYTHONPATH"] = str(checkout)
    yield
    del os.environ["PYTHONPATH"]


def file_hook(store: Path, _: str) -> Run:
    read = {"tool_name": "Read", "tool_input": {"file_path": str(store / "code.py")}}
    event = {"hook_event_name": "PreToolUse", "cwd": str(store), "session_id": os.urandom(4).hex(), **read}
    return run([PROJMEM, "hook"], store, json.dumps(event))


WORKS: dict[str, Callable[[Path, str], Run]] = {
    "start-up (--version)": lambda store, _: run([PROJMEM, "--version"], store),
    "keyword search": lambda store, text: run([PROJMEM, "search", "-m", "keyword", "--json", text], store),
    "file hook": file_hook,
    "add --no-embed": lambda store, text: run([PROJMEM, "add", "--no-embed", text], store),
}


def show(name: str, ours: float, theirs: float) -> None:
    print(f"{name:32} {ours:7.3f} s  earlier {theirs:7.3f} s  ratio {ours / theirs:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="the folder that benchmarks/retrieval.py takes")
    parser.add_argument("work", type=Path, help="a scratch folder; its stores are reused")
    parser.add_argument("earlier", type=Path, help="a checkout of the earlier release")
    parser.add_argument("--commit-size", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=21)
    arguments = parser.parse_args()
    cases, work, checkouts = (
        arguments.cases,
        arguments.work.resolve(),
        [CHECKOUT, arguments.earlier.resolve()],
    )
    os.environ["PROJMEM_HOME"] = str(work / "home")
    texts, stores = notes.queries(cases, arguments.runs + 1), {}
    for checkout, name in zip(checkouts, ("this", "earlier"), strict=True):
        if not compileall.compile_dir(checkout / "projmem", quiet=1):
            sys.exit(f"{checkout} does not compile")
        store = stores[checkout] = notes.build_store(
            work / name, notes.notes(cases, 1000), real_vectors=False
        )
        (store / "code.py").touch()
        run([PROJMEM, "add", "--no-embed", "About the code", "--file", "code.py"], store)

    def timed(name: str, checkout: Path, text: str) -> Run:
        with using(checkout):
            return WORKS[name](stores[checkout], text)

    for name in WORKS:
        show(name, *side_by_side(texts, *(partial(timed, name, checkout) for checkout in checkouts)))
    for store in stores.values():
        notes.git(store, "clean", "-fq")
    if size := arguments.commit_size:
        store = notes.build_store(work / f"projmem-{size}", notes.notes(cases, size), real_vectors=False)
        shares = []
        for checkout in checkouts:
            with using(checkout):
                shares.append(hooks_share(store, texts[:4]))
        show(f"hooks' share of a commit, {size:,}", *shares)


if __name__ == "__main__":
    main()
