"""Whether a command line is one that a pattern, such as `yarn build --prod`, is about."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from projmem.model.command_line import Invocation, invocations, is_flag

# Programs that start another by name, as in `uv run pytest`.
_RUNNERS = (
    *(("npx",), ("bunx",), ("uvx",), ("pnpm", "exec"), ("bundle", "exec")),
    *(("uv", "run"), ("poetry", "run"), ("pipenv", "run"), ("python", "-m"), ("python3", "-m")),
)


def _same_word(wanted: str, word: str) -> bool:
    wanted, word = (each.removeprefix("./").rstrip("/") or each for each in (wanted, word))
    return wanted == word or ("*" in wanted and fnmatchcase(word[:500], wanted[:200].replace("[", "[[]")))


def _letters(word: str) -> set[str]:
    """`-rf` is `-r` and `-f`. A longer word is more likely one flag, as in `-race`."""
    return set(word[1:]) if re.fullmatch("-[A-Za-z]{1,3}", word) else set()


def has_word(call: Invocation, wanted: str) -> bool:
    """Anywhere among the arguments. `--mode=dev` also counts as `--mode`, and as `dev`."""
    arguments = call.words[1:]
    if (letters := _letters(wanted)) and letters <= set().union(*map(_letters, arguments)):
        return True
    forms = [*arguments, *(part for word in call.flags for part in word.split("=", 1))]
    forms += [f"{flag}={value}" for flag, value in pairwise(arguments) if is_flag(flag)]
    return any(_same_word(wanted, form) for form in forms)


def _starts_with(call: Invocation, subcommands: Sequence[str]) -> bool:
    """A word after a flag may be that flag's value, as in `git -C folder push`, so it may be passed over."""
    waiting, follows_flag = list(subcommands), False
    for word in call.words[1:]:
        if waiting and not is_flag(word):
            if _same_word(waiting[0], word):
                waiting.pop(0)
            elif not follows_flag:
                return False
        follows_flag = is_flag(word) and "=" not in word
    return not waiting


def _fits(wanted: Invocation, call: Invocation) -> bool:
    if not (_same_word(wanted.program, call.program) and set(wanted.assignments) <= set(call.assignments)):
        return False
    arguments = wanted.words[1:]
    count = next((at for at, word in enumerate(arguments) if not re.fullmatch(r"\w[\w:-]*", word)), None)
    subcommands = arguments[:count]
    return _starts_with(call, subcommands) and all(has_word(call, w) for w in arguments[len(subcommands) :])


def _started_by(call: Invocation) -> Invocation | None:
    for runner in _RUNNERS:
        if call.words[: len(runner)] == runner and call.words[len(runner) :]:
            return call._replace(words=call.words[len(runner) :])
    return None


def matching(pattern: str, command: str, *, through_runners: bool = True) -> list[Invocation]:
    """The command's invocations that the pattern matches. If it has several programs, all must be there.

    The program and its subcommands must match in order. Flags and other words may stand anywhere after them,
    and `*` stands for any part of a word.
    """
    calls = list(invocations(command))
    calls += filter(None, map(_started_by, invocations(command) if through_runners else ()))
    found = [[call for call in calls if _fits(wanted, call)] for wanted in invocations(pattern)]
    return [call for each in found for call in each] if all(found) else []
