"""New memories that `git commit -a` does not take, because git does not track them yet."""

import os
import shlex
from pathlib import Path

from projmem.git.repo import Repo
from projmem.model.results import Problem
from projmem.model.text import counted
from projmem.store.locations import STORE_FOLDER


def left_behind(repo: Repo) -> list[Problem]:
    """Other commits name their files, so what they leave out is no surprise."""
    # Git stages into index.lock for `commit -a` and `commit -i` alone.
    if Path(os.environ.get("GIT_INDEX_FILE", "")).name != "index.lock":
        return []
    pattern = f":(glob)**/{STORE_FOLDER}/active/*.json"
    stores: dict[str, list[str]] = {}
    for path in repo.fields("ls-files", "--others", "--exclude-standard", "-z", "--", pattern):
        folder, _, name = path.rpartition("/active/")
        stores.setdefault(folder, []).append(name.removesuffix(".json"))
    return [
        Problem(
            "warning",
            "UNTRACKED_MEMORY",
            f"This commit leaves out {counted(len(ids), 'new memory')} that git does not track: "
            f"{', '.join(ids[:3])}{' and more' if ids[3:] else ''}.",
            f"To share: git add {shlex.quote(f':/{folder}')}",
            folder,
        )
        for folder, ids in stores.items()
    ]
