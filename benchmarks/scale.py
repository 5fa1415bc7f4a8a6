"""How time and memory grow with the store. Above 1,000 memories the stored vectors are random."""

import argparse
import json
import os
import shutil
from pathlib import Path

import notes
from timing import PROJMEM, Served, hooks_share, run, typical, warm_calls


def measure(cases: Path, work: Path, size: int, runs: int) -> dict[str, float]:
    queries = notes.queries(cases, runs + 1)
    store = notes.build_store(work / f"projmem-{size}", notes.notes(cases, size), real_vectors=size <= 1000)
    keyword = typical([run([PROJMEM, "search", "-m", "keyword", "--json", q], store) for q in queries])
    hybrid = typical([run([PROJMEM, "search", "--json", q], store) for q in queries])
    calls = [{"text_query": query} for query in notes.queries(cases, 60)]
    figures = {
        "keyword search, s": keyword.seconds,
        "hybrid search, s": hybrid.seconds,
        "hybrid search, peak MB": hybrid.megabytes,
        "warm MCP search, ms": 1000
        * warm_calls(Served([PROJMEM, "mcp"], store, "search_memories", calls))[0],
        "add --no-embed, s": typical(
            [run([PROJMEM, "add", "--no-embed", q], store) for q in queries]
        ).seconds,
    }
    notes.git(store, "clean", "-fq")
    (store / "code.py").touch()
    run([PROJMEM, "add", "--no-embed", "About the code", "--file", "code.py"], store)
    event = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Read",
        "tool_input": {"file_path": str(store / "code.py")},
    }
    events = [json.dumps(event | {"cwd": str(store), "session_id": os.urandom(4).hex()}) for _ in queries]
    figures["file hook, s"] = typical([run([PROJMEM, "hook"], store, each) for each in events]).seconds
    notes.git(store, "clean", "-fq")
    figures["hooks' share of a commit, s"] = hooks_share(store, queries[:5])
    clone = work / "clone"
    notes.git(work, "clone", str(store), str(clone))
    first = run([PROJMEM, "search", "-m", "keyword", queries[0]], clone)
    shutil.rmtree(clone)
    return figures | {"first answer in a clone, s": first.seconds, "first answer, peak MB": first.megabytes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="the folder that benchmarks/retrieval.py takes")
    parser.add_argument("work", type=Path, help="a scratch folder; its stores are reused")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--runs", type=int, default=7)
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    os.environ["PROJMEM_HOME"] = str(work / "home")
    columns = [measure(arguments.cases, work, size, arguments.runs) for size in arguments.sizes]
    print(f"{'':30}" + "".join(f"{size:>10,}" for size in arguments.sizes) + "   last / first")
    for name in columns[0]:
        values = [column[name] for column in columns]
        print(
            f"{name:30}" + "".join(f"{value:10.2f}" for value in values) + f"{values[-1] / values[0]:10.1f}"
        )


if __name__ == "__main__":
    main()
