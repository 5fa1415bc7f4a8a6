"""Replays real prompts against a repository's history as it was when each was typed.

Usage: python benchmarks/commit_lessons.py REPOSITORY [TRANSCRIPTS] [--drawn FILE] [--labels FILE]

TRANSCRIPTS is a folder of conversations (.jsonl). Without it, each commit's subject is the prompt, asked of
the history before that commit. --drawn writes each prompt and lesson as a line of JSON, for labelling.
--labels reads a JSON object that maps the `key` of each such line to true (on point) or false.
commit_lessons_labels.json is such a file for entireio/cli. It is model-labelled.
"""

import argparse
import hashlib
import json
import os
import statistics
import subprocess
import tempfile
import time
from bisect import bisect_left
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from projmem import ProjectMemory
from projmem.commit_lessons.choosing import lessons_for
from projmem.commit_lessons.indexing import index_history
from projmem.conversations.transcript_files import messages


class Prompt(NamedTuple):
    seconds: float
    text: str
    conversation: str


def git(folder: Path, *args: str) -> str:
    return subprocess.run(["git", *args], cwd=folder, capture_output=True, text=True, check=True).stdout


def typed_prompts(folder: Path) -> list[Prompt]:
    """A resumed conversation repeats earlier prompts, which count once."""
    found = {
        (message.timestamp, message.text): Prompt(
            datetime.fromisoformat(message.timestamp).timestamp(), message.text, file.stem
        )
        for file in sorted(folder.rglob("*.jsonl"))
        for message in messages(file.read_text(errors="replace"))
        if message.role == "user" and message.timestamp
    }
    return sorted(found.values())


def subjects_as_prompts(clone: Path) -> list[Prompt]:
    rows = (
        line.split(" ", 2) for line in git(clone, "log", "--no-merges", "--format=%at %h %s").splitlines()
    )
    return sorted(Prompt(int(seconds), subject, commit) for seconds, commit, subject in rows)


def replay(clone: Path, prompts: list[Prompt]) -> tuple[list[dict[str, str]], list[float]]:
    """HEAD is the last commit of the main line before each prompt, so no later commit can be drawn."""
    main_line = git(clone, "rev-list", "--first-parent", "--timestamp", "HEAD").splitlines()
    heads = sorted((int(line.split()[0]), line.split()[1]) for line in main_line)
    workspace = ProjectMemory(clone)._workspace
    drawn, costs = [], []
    for number, prompt in enumerate(prompts):
        if not (place := bisect_left(heads, (prompt.seconds, ""))):
            continue
        (clone / ".git" / "HEAD").write_text(heads[place - 1][1] + "\n")
        with workspace.operation():
            index_history(workspace, seconds=None)
            start = time.process_time()
            lessons = lessons_for(workspace, prompt.text, [])
            costs.append(time.process_time() - start)
        for lesson in lessons:
            key = f"{hashlib.sha256(prompt.text.encode(errors='replace')).hexdigest()[:8]}-{lesson.id}"
            drawn.append(
                {"key": key, "number": str(number), "prompt": prompt.text, "lesson": lesson.description}
            )
    return drawn, costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("transcripts", type=Path, nargs="?")
    parser.add_argument("--drawn", type=Path)
    parser.add_argument("--labels", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {f"XDG_{name}_HOME": f"{folder}/{name}" for name in ("CONFIG", "DATA", "CACHE")}
        clone = Path(folder) / "clone"
        git(Path(folder), "clone", "--shared", "--no-checkout", str(options.repository.resolve()), "clone")
        (clone / ".project-memory").mkdir()
        prompts = typed_prompts(options.transcripts) if options.transcripts else subjects_as_prompts(clone)
        drawn, costs = replay(clone, prompts)
    drawing = len({row["number"] for row in drawn})
    print(f"{drawing} of {len(costs)} prompts drew {len(drawn)} lessons: {drawing / len(costs):.1%}")
    print(f"Median CPU time of one lookup: {1000 * statistics.median(costs):.1f} ms")
    if options.drawn:
        options.drawn.write_text("".join(json.dumps(row) + "\n" for row in drawn))
    if options.labels and drawn:
        labels = json.loads(options.labels.read_text())
        good = sum(labels.get(row["key"], False) for row in drawn)
        unlabelled = sum(row["key"] not in labels for row in drawn)
        print(f"On point: {good} of {len(drawn)} ({good / len(drawn):.0%}); {unlabelled} are unlabelled")


if __name__ == "__main__":
    main()
