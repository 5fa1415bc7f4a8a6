"""Time imports of generated entries, and check that real files import.

python benchmarks/imports.py [--entries N] [FOLDER ...]

Each FOLDER is imported into a store of its own, and then again with --skip-duplicates. Nothing is embedded.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from projmem import ProjectMemory


def run(root: Path, *arguments: object) -> tuple[float, dict[str, Any]]:
    """The seconds that the whole command takes, and its result or its error."""
    command = [sys.executable, "-m", "projmem", "--json", "--root", str(root), *map(str, arguments)]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    reply = json.loads(done.stdout or done.stderr)
    return time.perf_counter() - start, reply.get("result", reply)


def new_store(scratch: Path) -> Path:
    root = Path(tempfile.mkdtemp(dir=scratch))
    ProjectMemory.init(root, hooks=False).close()
    return root


def sentences(count: int) -> list[str]:
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(3, 9))) for _ in range(5000)]
    return [" ".join(chance.choices(words, k=35)) + "." for _ in range(count)]


def write_inputs(scratch: Path, texts: list[str]) -> tuple[dict[str, Path], float]:
    """The inputs by name, and the seconds that plainly writing one file an entry takes on this disk."""
    when = "2026-01-05T09:00:00Z"
    inputs = {"pmc": scratch / "pmc.json", "mulch": scratch / "api.jsonl", "markdown": scratch / "notes"}
    pmc = [{"id": f"{n:032x}", "content": text, "created_at": when} for n, text in enumerate(texts)]
    inputs["pmc"].write_text(json.dumps(pmc))
    base = {"type": "convention", "classification": "tactical", "recorded_at": when}
    mulch = [
        base | {"id": f"mx-{n:06x}", "content": text, "relates_to": [f"mx-{n // 2:06x}"]}
        for n, text in enumerate(texts)
    ]
    inputs["mulch"].write_text("\n".join(map(json.dumps, mulch)))
    inputs["markdown"].mkdir()
    start = time.perf_counter()
    for n, text in enumerate(texts):
        (inputs["markdown"] / f"{n}.md").write_text(f"---\ntags: [a, b]\n---\n# Note {n}\n\n{text}\n")
    return inputs, time.perf_counter() - start


def time_generated(scratch: Path, count: int) -> None:
    inputs, plain_writes = write_inputs(scratch, sentences(count))
    inputs["projmem"] = scratch / "export.json"
    print(f"{count:,} entries; writing as many plain files takes {plain_writes:.2f} s")
    for name, path in inputs.items():
        root = new_store(scratch)
        seconds, first = run(root, "import", path, "--no-embed")
        again, second = run(root, "import", path, "--no-embed", "--skip-duplicates")
        exporting, _ = run(root, "export", inputs["projmem"])
        if (first.get("imported"), second.get("skipped")) != (count, count):
            sys.exit(f"{name}: not every entry was imported once.")
        print(
            f"{name:9} import {seconds:5.1f} s ({seconds / plain_writes:.0f}x plain writes), "
            f"again {again:5.1f} s, export {exporting:4.1f} s"
        )


def is_cut(record: dict[str, Any]) -> bool:
    """Whether the description ends in an ellipsis, or has no full stop and the first fact continues it."""
    description, following = record["description"], "".join(record.get("remembered_facts", [])[:1])
    is_open = description.rstrip("*_)'\"")[-1:] not in ".:;!?" or description.endswith("??")
    return description.endswith("…") or (is_open and bool(re.match(r"[a-z_]|\d++(?!\. )", following)))


def describe_store(root: Path) -> str:
    with ProjectMemory(root) as memory:
        records = memory.export().document["memories"]
    repeated = len(records) - len({record["description"] for record in records})
    return f"{sum(map(is_cut, records))} descriptions cut, {repeated} repeated"


def check_folder(scratch: Path, folder: Path) -> None:
    root = new_store(scratch)
    _, first = run(root, "import", folder, "--no-embed")
    if "error" in first:
        print(f"{folder.name}: refused, {first['error']}")
        return
    _, second = run(root, "import", folder, "--no-embed", "--skip-duplicates")
    counts = ", ".join(f"{first[key]} {key}" for key in ("imported", "skipped", "failed"))
    print(f"{folder.name}: {counts}; {describe_store(root)}; a second import adds {second['imported']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=10_000, help="0 leaves out the timings")
    parser.add_argument("folders", nargs="*", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        os.environ["PROJMEM_HOME"] = str(Path(name, "home"))
        if options.entries:
            time_generated(Path(name), options.entries)
        for folder in options.folders:
            check_folder(Path(name), folder)


if __name__ == "__main__":
    main()
