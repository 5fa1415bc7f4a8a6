"""Finding, reading and staging files outside the store, without the work tree."""

from collections.abc import Callable, Iterable

from projmem.git.objects import SYMLINK_MODE, read_blobs, staged_files
from projmem.git.repo import Repo, literal
from projmem.git.staging import in_each_commit_index


def paths_holding(repo: Repo, text: str, patterns: Iterable[str], where: str = "--untracked") -> list[str]:
    """`where` is a commit id, `--cached` for git's index, or `--untracked` for the work tree."""
    options = ("-l", "-z", "-F", "--no-color", "--no-recurse-submodules", "-e", text)
    # The status is ignored: it is 1 for no match, and a partial clone may lack some blobs.
    output = repo.call("grep", *options, where, "--", *patterns)[1].decode(errors="replace")
    return [path.removeprefix(f"{where}:") for path in output.split("\0") if path]


def contents(repo: Repo, paths: Iterable[str], commit: str | None) -> dict[str, bytes]:
    """Those of the files that exist in the commit, or with None in git's index."""
    prefix = f"{commit or ':0'}:"
    found = read_blobs(repo, (prefix + path for path in paths))
    return {name.removeprefix(prefix): data for name, data in found.items()}


def commits_changing(repo: Repo, path: str, most: int) -> list[str]:
    return (repo.ask("rev-list", f"--max-count={most}", "HEAD", "--", literal(path)) or "").split()


def is_all_staged(repo: Repo, folder: str) -> bool:
    """Whether the folder's JSON files are the same in the work tree as in git's index."""
    listing = repo.fields("ls-files", "-v", "-z", "--cached", "--others", "--", literal(folder))
    if any(line.endswith(".json") and not line.startswith("H ") for line in listing):
        return False
    return repo.call("diff", "--quiet", "--no-ext-diff", "--", literal(folder))[0] == 0


def edit_staged(repo: Repo, path: str, edit: Callable[[bytes | None], bytes | None]) -> None:
    """From a pre-commit hook, change a file's staged content. None stands for no file."""

    def apply() -> None:
        blob = staged_files(repo, path).get(path)
        if blob and blob.mode == SYMLINK_MODE:
            return
        before = read_blobs(repo, [blob.id])[blob.id] if blob else None
        if (after := edit(before)) == before:
            return
        if after is None:
            repo.run("update-index", "--force-remove", "--", path)
            return
        is_sparse = repo.run("ls-files", "-t", "--", literal(path)).startswith(b"S")
        new_id = repo.run("hash-object", "-w", "--no-filters", "--stdin", stdin=after).decode().strip()
        repo.run("update-index", "--add", "--cacheinfo", blob.mode if blob else "100644", new_id, path)
        if is_sparse:
            repo.run("update-index", "--skip-worktree", "--", path)

    in_each_commit_index(repo, apply)
