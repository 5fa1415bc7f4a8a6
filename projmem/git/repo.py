"""Finding a repository and running git in it."""

import os
from pathlib import Path

from projmem.model.errors import ProjmemError

# Git sets these for a hook. They describe that hook's repository and no other.
_REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in ("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "PREFIX", "OBJECT_DIRECTORY", "NAMESPACE")
)


class GitError(ProjmemError):
    code = "GIT_ERROR"


class Repo:
    """A work tree. With `in_hook`, git's environment is kept, since it names the index being committed."""

    def __init__(self, top: Path, git_dir: Path, *, in_hook: bool = False) -> None:
        self.top = top
        self.git_dir = git_dir
        self._in_hook = in_hook
        pointer = git_dir / "commondir"
        self.common_dir = (git_dir / _first_line(pointer)).resolve() if pointer.is_file() else git_dir

    @classmethod
    def discover(cls, start: Path, *, in_hook: bool = False) -> "Repo | None":
        """Reads `.git` itself, so that a search need not start a process."""
        for folder in (start, *start.parents):
            git_dir = folder / ".git"
            if git_dir.is_file():
                git_dir = (folder / _first_line(git_dir).removeprefix("gitdir:").strip()).resolve()
            if (git_dir / "HEAD").exists():
                return cls(folder, git_dir, in_hook=in_hook)
        return None

    def call(self, *args: str, stdin: bytes = b"") -> tuple[int, bytes, bytes]:
        import subprocess

        env = {k: v for k, v in os.environ.items() if self._in_hook or k not in _REPOSITORY_VARIABLES}
        env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}  # a read neither locks nor fetches
        env["GIT_LITERAL_PATHSPECS"] = "0"  # a hook inherits it, and it would void our pathspecs
        command = ["git", "-c", "core.quotePath=false", "-c", "log.showSignature=false", *args]
        try:
            done = subprocess.run(command, cwd=self.top, env=env, input=stdin, capture_output=True)
        except (OSError, ValueError) as error:
            raise GitError(f"Could not run git: {error}.", "Install git and put it on PATH.") from None
        return done.returncode, done.stdout, done.stderr

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        status, output, errors = self.call(*args, stdin=stdin)
        if status:
            reason = errors.decode(errors="replace").strip()
            raise GitError(f"git {args[0]} failed: {reason}", "Check the repository with `git status`.")
        return output

    def ask(self, *args: str) -> str | None:
        """Git's one-line answer, or None when it has none."""
        status, output, _ = self.call(*args)
        return None if status else os.fsdecode(output).strip("\r\n")

    def fields(self, *args: str) -> list[str]:
        """The NUL-separated output of a command that was given `-z`."""
        output = self.run(*args).decode(errors="replace")
        return output.removesuffix("\0").split("\0") if output else []

    def commit_id(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def relative(self, path: Path) -> str:
        return path.relative_to(self.top).as_posix()


def literal(path: str) -> str:
    """A pathspec that matches this path, whatever characters it holds."""
    return f":(literal){path}"


def _first_line(path: Path) -> str:
    return os.fsdecode(path.read_bytes()).partition("\n")[0].strip()
