"""The commits that changed one file, and the words that the project's files have now."""

from collections.abc import Sequence
from typing import NamedTuple

from projmem.git.repo import Repo, literal


class Revised(NamedTuple):
    """`before` and `after` are blob ids, and None where the file did not exist."""

    commit: str
    seconds: int
    before: str | None
    after: str | None


def revisions_of(repo: Repo, path: str, most: int) -> list[Revised]:
    """Newest first, without merges."""
    options = ("-z", "--raw", "--no-abbrev", "--no-renames", "--no-follow", "--root", "--format=%H %ct")
    fields = iter(
        repo.fields("log", f"-n{most}", "--no-merges", "--full-history", *options, "--", literal(path))
    )
    found, commit, seconds = [], "", ""
    for field in fields:
        if not field.lstrip().startswith(":"):
            commit, seconds = field.split()
        elif next(fields) == path:
            before, after = (blob if blob.strip("0") else None for blob in field.split()[2:4])
            found.append(Revised(commit, int(seconds), before, after))
    return found


def words_in_use(repo: Repo, words: Sequence[str], suffix: str, skipped: str) -> set[str]:
    """Those of the words that some file with this ending has in the work tree."""
    patterns = [part for word in words for part in ("-e", word)]
    options = ("-ohwFI", "--untracked", "--no-recurse-submodules", "--no-color", "--no-line-number")
    where = (f":(top)*{suffix}", f":(top,exclude,literal){skipped}")
    output = repo.call("grep", *options, "--no-column", *patterns, "--", *where)[1] if words else b""
    return set(output.decode(errors="replace").split())
