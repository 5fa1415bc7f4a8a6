"""Ranking quality on labelled cases, through the public API at default settings.

CASES has a folder a project, with corpus.jsonl (id, title, text) and queries.jsonl (text, long, relevant).
"""

import argparse
import itertools
import json
import math
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from projmem import ProjectMemory

SETTINGS: dict[str, dict[str, Any]] = {
    "hybrid (default)": {},
    "hybrid, rrf": {"fusion": "rrf"},
    "vector": {"mode": "vector"},
    "keyword": {"mode": "keyword"},
}


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def ndcg(found: Sequence[str], relevant: Sequence[str]) -> float:
    gain = sum(1 / math.log2(rank + 2) for rank, key in enumerate(found[:10]) if key in relevant)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(len(relevant), 10)))


def load(case: Path, work: Path) -> ProjectMemory:
    root = work / case.name
    root.mkdir(parents=True, exist_ok=True)
    memory = ProjectMemory.init(root, hooks=False)
    if not memory.stats().total:
        # The area is not searched. It keeps records with equal text apart, as the labels do.
        payloads = [
            {
                "id": row["id"],
                "description": row["title"],
                "remembered_facts": [row["text"]],
                "scope": {"area": row["id"]},
            }
            for row in rows(case / "corpus.jsonl")
        ]
        memory.remember_many(payloads, allow_secrets=True)  # bug reports quote example passwords
    return memory


def report(stores: dict[Path, ProjectMemory], settings: Sequence[str]) -> None:
    print(f"{'':24} nDCG@10 Recall@5  " + " ".join(f"{case.name[:8]:>8}" for case in stores))
    for field, name in itertools.product(("text", "long"), settings):
        scores: dict[Path, list[float]] = {case: [] for case in stores}
        recalls = []
        for case, memory in stores.items():
            for query in rows(case / "queries.jsonl"):
                found = [hit.id for hit in memory.recall(query[field], log=False, **SETTINGS[name])]
                scores[case].append(ndcg(found, query["relevant"]))
                recalls.append(fmean(key in found[:5] for key in query["relevant"]))
        pooled = fmean(itertools.chain(*scores.values()))
        each = " ".join(f"{fmean(values):8.3f}" for values in scores.values())
        print(f"{field:5} {name:18} {pooled:7.3f} {fmean(recalls):8.3f}  {each}", flush=True)


def tune(stores: dict[Path, ProjectMemory]) -> None:
    """Scores each project with the weights that suit the others best. This part needs the internals."""
    from projmem.search import ranking
    from projmem.search.engine import Query, rank

    grid = [ranking.Weights(*w) for w in itertools.product((0.1, 0.2, 0.3), (0, 0.15, 0.3), (0, 0.3, 0.6))]
    scores: dict[Any, dict[Path, list[float]]] = {weights: {case: [] for case in stores} for weights in grid}
    for case, memory in stores.items():
        for query in rows(case / "queries.jsonl"):
            candidates = rank(memory._workspace, Query(query["text"], {}))
            for weights in grid:
                ranking.fuse(candidates, "hybrid", "weighted", weights)
                found = [c.id for c in sorted(candidates, key=lambda c: -c.score)]
                scores[weights][case].append(ndcg(found, query["relevant"]))
    held_out = []
    for case in stores:
        best = max(
            grid, key=lambda w: sum(sum(values) for other, values in scores[w].items() if other != case)
        )
        held_out += scores[best][case]
        print(f"without {case.name}: {best}")
    print(f"pooled nDCG@10, each project held out: {fmean(held_out):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--all-modes", action="store_true", help="also score rrf, vector and keyword")
    parser.add_argument("--tune", action="store_true", help="choose weights, leaving one project out")
    parser.add_argument("--work", type=Path, help="keep the stores here, to reuse their vectors")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PROJMEM_HOME"] = os.path.join(scratch, "home")
        cases = sorted(path.parent for path in arguments.cases.glob("*/corpus.jsonl"))
        if not cases:
            parser.error(f"{arguments.cases} holds no */corpus.jsonl")
        stores = {case: load(case, arguments.work or Path(scratch)) for case in cases}
        if arguments.tune:
            tune(stores)
        else:
            report(stores, list(SETTINGS)[: None if arguments.all_modes else 1])


if __name__ == "__main__":
    main()
