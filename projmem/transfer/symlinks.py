"""Paths that lead through a committed symbolic link. Whoever wrote the repository chose where it points."""

import os
from pathlib import Path

from projmem.git.repo import Repo, literal
from projmem.git.tracking import is_tracked_in_any_case
from projmem.model.errors import InvalidInputError
from projmem.store.gate import links_on_the_way


def _is_all_tracked(repo: Repo, target: Path) -> bool:
    if not target.is_relative_to(repo.top):
        return False
    pathspec = literal(repo.relative(target))
    untracked = repo.fields(
        "ls-files", "-z", "--others", "--directory", "--no-empty-directory", "--", pathspec
    )
    return not untracked and bool(repo.fields("ls-files", "-z", "--", pathspec))


def refuse_untrusted_links(path: Path) -> None:
    """A committed link may lead only to files that its repository tracks. Other links are the user's own."""
    target = Path(os.path.realpath(path))
    for link in links_on_the_way(path):
        repo = Repo.discover(link.parent)
        is_committed = repo and is_tracked_in_any_case(repo, repo.relative(link))
        if repo and is_committed and not _is_all_tracked(repo, target):
            raise InvalidInputError(
                f"{repo.relative(link)} is a committed symbolic link, and leads to {target}, "
                "which is or holds a file that this repository does not track.",
                "If you mean to use that path, name it directly.",
                code="UNSAFE_PATH",
            )
