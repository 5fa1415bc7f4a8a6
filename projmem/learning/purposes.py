"""What a call is for: looking around, a chore such as an install, or a job such as linting."""

import re

from projmem.learning.wrong_commands import INCIDENTAL, asks_for_help, head
from projmem.model.command_line import Invocation
from projmem.model.command_runners import layers


def _by_word(groups: dict[str, str]) -> dict[str, str]:
    return {word: name for name, words in groups.items() for word in words.split()}


_CHORES = _by_word(
    {
        "install": "install reinstall uninstall i add sync upgrade update download tidy restore",
        "clean": "clean distclean clobber prune purge",
        "list": "list ls ps help tasks targets freeze status info why outdated",
    }
)
_JOBS = _by_word(
    {
        "lint": "lint vet clippy eslint oxlint biome ruff flake8 pylint rubocop golangci staticcheck",
        "types": "typecheck types type tsc mypy pyright",
        "test": "test tests spec pytest unittest runtests jest vitest mocha rspec phpunit nextest",
        "format": "format fmt prettier black gofmt",
        "build": "build compile assemble",
        "serve": "start dev serve runserver",
    }
)
_ANY_CHECK = ("check", "verify", "validate")
_TASK_RUNNERS = frozenset(("npm", "pnpm", "yarn", "bun", "make", "just", "task", "mise", "rake"))
_LISTING_FLAGS = frozenset(("--list", "--list-all", "--tasks", "--summary", "--dry-run"))
_WRITERS = frozenset(("mkdir", "rm", "cp", "mv", "touch", "patch", "apply_patch", "chmod", "ln"))
_AUTHORS = frozenset(("cat", "echo", "printf", "sed", "awk", "jq", ":"))
# Incidental, but the next command runs in other conditions.
_SETTERS = frozenset(("cd", "source", ".", "sleep", "export"))
_VIEWING = frozenset(("show", "diff", "log", "logs", "view", "grep", "blame", "rev-parse", "ls-files"))


def _verbs(call: Invocation) -> list[str]:
    """The subcommands of what it starts. `yarn clean` is both a runner's subcommand and a program."""
    return [word for layer in layers(call) for word in head(layer)[1:]]


def chore(call: Invocation) -> str:
    """`install`, `clean` or `list`, if the call is one of those."""
    if call.program in _TASK_RUNNERS:
        lists = not _LISTING_FLAGS.isdisjoint(call.flags) or {"-n", "-l", "-T"} & set(call.flags)
        if lists or call.words[1:] in (("run",), ("run-script",)):
            return "list"
    names = (verb.partition(":")[0] for verb in _verbs(call))
    found = next((_CHORES[name] for name in names if name in _CHORES), "")
    return "" if found == "clean" and _jobs(call) else found  # `gradle clean test` is a test


def installs(call: Invocation, name: str) -> bool:
    """Whether the call installs the program or package of that name."""
    words = [re.split(r"[@=<>\[]", word)[0].rpartition("/")[2] for word in call.operands]
    first = next((at for at, word in enumerate(words) if _CHORES.get(word) == "install"), len(words))
    return name in words[first + 1 :]


def _jobs(call: Invocation) -> set[str]:
    """A subcommand says more than its program, as in `ruff format`."""
    names = [layer.program for layer in layers(call)] + (_verbs(call) if call.program != "git" else [])
    parts = [part for name in names for part in re.split("[:._-]", name)]
    if named := [_JOBS[part] for part in parts if part in _JOBS]:
        return {named[-1]}
    return {"lint", "types", "test"} if any(part in _ANY_CHECK for part in parts) else set()


def share_a_purpose(first: Invocation, second: Invocation) -> bool:
    return bool(_jobs(first) & _jobs(second))


def changes_files(call: Invocation) -> bool:
    """Keeping a program's output in a file, as in `make > log`, changes nothing that the program reads."""
    if call.program in ("sed", "perl") and any(re.match("-[a-zA-Z]*i|--in-p", flag) for flag in call.flags):
        return True
    writes = any(not path.startswith("/dev/") for path in call.outputs)
    return call.program in _WRITERS or (writes and call.program in _AUTHORS)


def only_looks(call: Invocation) -> bool:
    if call.program == "tee":
        return all(path.endswith((".log", ".out", ".txt")) for path in call.operands)
    if call.program in INCIDENTAL:
        return call.program not in _SETTERS
    return asks_for_help(call) or chore(call) == "list" or not _VIEWING.isdisjoint(head(call)[1:])
