"""Commit messages, read in bulk."""

from collections.abc import Sequence
from typing import NamedTuple

from projmem.git.repo import Repo, literal

_FORMAT = "--format=%x00%H%x00%at%x00%P%x00%B"
_PLAIN = ("--no-color", "--no-notes", "--no-renames", "--no-relative", "--encoding=UTF-8", "-z")


class Commit(NamedTuple):
    id: str
    seconds: int
    is_merge: bool
    message: str
    files: list[str]


def history_state(repo: Repo) -> str | None:
    """Changes when the history of HEAD does, even by deepening a clone. None before the first commit."""
    head = repo.commit_id("HEAD")
    shallow = repo.common_dir / "shallow"
    return head and f"{head} {shallow.stat().st_mtime_ns if shallow.exists() else 0}"


def commit_ids(repo: Repo, folder: str, most: int) -> list[str]:
    """Newest first. A folder other than `.` keeps only the commits that changed it."""
    paths = [] if folder == "." else [literal(folder)]
    return repo.run("rev-list", f"--max-count={most}", "HEAD", "--", *paths).decode().split()


def read_commits(repo: Repo, ids: Sequence[str]) -> list[Commit]:
    # A partial clone would go to the network for the trees that name the files.
    is_partial = any((repo.common_dir / "objects" / "pack").glob("*.promisor"))
    names = ("--no-patch",) if is_partial else ("--name-only", "--root")
    stdin = "\n".join([*ids, ""]).encode()
    output = repo.run("log", "--no-walk=unsorted", "--stdin", _FORMAT, *_PLAIN, *names, stdin=stdin)
    # An empty field opens each commit: no file has an empty name, and no message holds a NUL.
    fields = iter(output.decode(errors="replace").removesuffix("\0").split("\0"))
    commits: list[Commit] = []
    for field in fields:
        if field:
            commits[-1].files.append(field.removeprefix("\n"))
        elif commit_id := next(fields, ""):
            seconds, parents, message = next(fields), next(fields), next(fields)
            commits.append(Commit(commit_id, int(seconds or 0), " " in parents, message, []))
    return commits
