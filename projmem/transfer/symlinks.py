"""Paths that lead through a committed symbolic link. Whoever wrote the repository chose where it points."""

import os
from collections.abc import Iterator
from pathlib import Path

from projmem.git.repo import Repo, literal
from projmem.model.errors import InvalidInputError

# Linux gives up on a path after as many links.
_MOST_LINKS = 40


def _links_on_the_way(path: Path) -> Iterator[Path]:
    """Each link that opening the path would follow, those that other links lead to included."""
    reached, waiting, followed = Path(), list(reversed(path.absolute().parts)), 0
    while waiting:
        part = waiting.pop()
        step = reached.parent if part == ".." else reached / part
        if not os.path.islink(step):
            reached = step
            continue
        if (followed := followed + 1) > _MOST_LINKS:
            raise InvalidInputError(
                f"{path} leads through a loop of symbolic links.", "Name the real file.", code="UNSAFE_PATH"
            )
        yield step
        waiting += reversed(step.readlink().parts)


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
    for link in _links_on_the_way(path):
        repo = Repo.discover(link.parent)
        # On some file systems a name in another case opens the same link.
        is_committed = repo and repo.fields("ls-files", "-z", "--", f":(literal,icase){repo.relative(link)}")
        if repo and is_committed and not _is_all_tracked(repo, target):
            raise InvalidInputError(
                f"{repo.relative(link)} is a committed symbolic link, and leads to {target}, "
                "which is or holds a file that this repository does not track.",
                "If you mean to use that path, name it directly.",
                code="UNSAFE_PATH",
            )
