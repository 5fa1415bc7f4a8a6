"""projmem beside mulch and mempalace, on the same notes in one run. Both peers must be on PATH."""

import argparse
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import notes
import peers
from timing import PROJMEM, Run, run, typical, warm_calls


def side_by_side(texts: Sequence[str], *contenders: Callable[[str], Run]) -> list[float]:
    """In turns, so that a noisy moment falls on all of them."""
    rounds = [[contender(text) for contender in contenders] for text in texts]
    return [typical(runs).seconds for runs in zip(*rounds, strict=True)]


def show(work: str, ours: float, peer: str, theirs: float, target: float) -> None:
    print(
        f"{work:32} {ours:7.3f} s  {peer:10} {theirs:7.3f} s  ratio {ours / theirs:.2f}  target {target}",
        flush=True,
    )


def compare(cases: Path, work: Path, size: int, runs: int) -> None:
    held, queries = notes.notes(cases, size), notes.queries(cases, runs + 1)
    store = notes.build_store(work / f"projmem-{size}", held)
    mulch = peers.build_mulch(work / f"mulch-{size}", held)
    keyword, hybrid, theirs = side_by_side(
        queries,
        lambda query: run([PROJMEM, "search", "-m", "keyword", "--json", query], store),
        lambda query: run([PROJMEM, "search", "--json", query], store),
        lambda query: run(["mulch", "search", query], mulch),
    )
    show(f"keyword search, {size:,}", keyword, "mulch", theirs, 0.4)
    if size > 1000:
        show(f"hybrid search, {size:,}", hybrid, "mulch", theirs, 1.0)
    else:
        peers.build_palace(work, held)
        hybrid, theirs = side_by_side(
            queries,
            lambda query: run([PROJMEM, "search", "--json", query], store),
            lambda query: run(["mempalace", "search", query, "--results", "10"], work),
        )
        show(f"hybrid search, {size:,}", hybrid, "mempalace", theirs, 0.4)
        many = notes.queries(cases, 60)
        warm = warm_calls(
            [PROJMEM, "mcp"], store, "search_memories", [{"text_query": q, "limit": 5} for q in many]
        )
        theirs = warm_calls(
            ["mempalace-mcp"], work, "mempalace_search", [{"query": q, "limit": 5} for q in many]
        )
        show(f"warm MCP search, {size:,}", warm, "mempalace", theirs, 0.5)
    added, theirs = side_by_side(
        queries,
        lambda text: run([PROJMEM, "add", "--no-embed", text], store),
        lambda text: run(["mulch", "record", "notes", "--type", "convention", text], mulch),
    )
    show(f"add --no-embed, {size:,}", added, "mulch", theirs, 0.7)
    notes.git(store, "clean", "-fq")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="the folder that benchmarks/retrieval.py takes")
    parser.add_argument("work", type=Path, help="a scratch folder; its stores are reused")
    parser.add_argument("--runs", type=int, default=11)
    arguments = parser.parse_args()
    if missing := [name for name in ("mulch", "bun", "mempalace") if not shutil.which(name)]:
        parser.error(f"put {', '.join(missing)} on PATH; docs/benchmarks.md says how")
    work = arguments.work.resolve()
    os.environ["PROJMEM_HOME"] = str(work / "home")
    peers.serve_embeddings(work)
    for size in (1000, 10_000):
        compare(arguments.cases, work, size, arguments.runs)


if __name__ == "__main__":
    main()
