"""Whether a command line is one that a pattern, such as `yarn build --prod`, is about."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from projmem.model.command_line import Invocation, invocations, is_flag

# What counts of one memory's patterns. They are tried on every command, so the work must have a limit.
MOST_PATTERNS, MOST_CHARACTERS = 100, 4000
# These take several goals in any order, as in `gradle clean publish`. Each with its flags that take a value.
_TASK_RUNNERS = {
    **dict.fromkeys(("make", "gmake", "rake"), ("-C", "-f", "-I")),
    **dict.fromkeys(("gradle", "gradlew"), ("-x", "--exclude-task", "-p", "--tests")),
    **dict.fromkeys(("mvn", "mvnw"), ("-pl", "-P", "-f")),
}


def _fits_stars(wanted: str, word: str) -> bool:
    """Without a regular expression, which would have to be compiled for each pattern in each hook."""
    first, *middle, last = wanted.split("*")
    if not (word.startswith(first) and word.endswith(last)):
        return False
    at = len(first)
    for piece in middle:
        if (at := word.find(piece, at)) < 0:
            return False
        at += len(piece)
    return at + len(last) <= len(word)


def _bare(word: str) -> str:
    return word.removeprefix("./").rstrip("/") or word


def _same_word(wanted: str, word: str) -> bool:
    wanted, word = _bare(wanted), _bare(word)
    return _fits_stars(wanted, word) if "*" in wanted else wanted == word


def _letters(word: str) -> set[str]:
    """`-rf` is `-r` and `-f`. A longer word is more likely one flag, as in `-race`."""
    return set(word[1:]) if word[:1] == "-" and len(word) <= 4 and word[1:].isalpha() else set()


@lru_cache(maxsize=256)
def _forms(call: Invocation) -> tuple[set[str], set[str]]:
    """The letters of its short flags, and each way to name one of its arguments."""
    arguments = call.words[1:]
    forms = [*arguments, *(part for word in call.flags for part in word.split("=", 1))]
    forms += [f"{flag}={value}" for flag, value in pairwise(arguments) if is_flag(flag)]
    return set().union(*map(_letters, arguments)), set(map(_bare, forms))


def has_word(call: Invocation, wanted: str) -> bool:
    """Anywhere among the arguments. `--mode=dev` also counts as `--mode`, and as `dev`."""
    letters, forms = _forms(call)
    if _letters(wanted) and _letters(wanted) <= letters:
        return True
    wanted = _bare(wanted)
    return any(_fits_stars(wanted, form) for form in forms) if "*" in wanted else wanted in forms


def _starts_with(call: Invocation, subcommands: Sequence[str]) -> bool:
    """A word after a flag may be that flag's value, as in `git -C folder push`, so it may be passed over."""
    if valued := _TASK_RUNNERS.get(call.program):
        goals = {word for before, word in pairwise(call.words) if before not in valued}
        goals |= {goal.rpartition(":")[2] for goal in goals if goal.startswith(":")}  # :app:publish
        return goals.issuperset(subcommands)
    waiting, follows_flag = list(subcommands), False
    for word in call.words[1:]:
        if waiting and not is_flag(word) and not word.startswith("+"):  # cargo +nightly
            if _same_word(waiting[0], word):
                waiting.pop(0)
            elif not follows_flag:
                return False
        follows_flag = is_flag(word) and "=" not in word
    return not waiting


def variables(call: Invocation) -> list[str]:
    """Its assignments, as `NAME=value`. `make` and its like take them as arguments too."""
    given = [word for word in call.operands if "=" in word] if call.program in _TASK_RUNNERS else []
    return [*call.assignments, *given]


def _fits(wanted: Invocation, call: Invocation) -> bool:
    if not _same_word(wanted.program, call.program):
        return False
    if not all(any(_same_word(each, given) for given in variables(call)) for each in wanted.assignments):
        return False
    arguments = wanted.words[1:]
    count = next((at for at, word in enumerate(arguments) if not re.fullmatch(r"\w[\w:-]*", word)), None)
    subcommands = arguments[:count]
    return _starts_with(call, subcommands) and all(has_word(call, w) for w in arguments[len(subcommands) :])


def _parsed(pattern: str) -> list[Invocation]:
    """Without the prompt and the dots that a command has when it is copied from a page."""
    pattern = pattern.strip()
    pattern = pattern[2:] if pattern[:2] in ("$ ", "% ", "> ") else pattern
    bare = pattern.removesuffix("...").removesuffix("…")
    pattern = f"{bare}*" if bare != pattern and bare[-1:].isalnum() else pattern
    calls = invocations(pattern)
    kept = (tuple(word for word in call.words if word not in ("...", "…")) for call in calls)
    return [call._replace(words=words) for call, words in zip(calls, kept, strict=True) if words]


@lru_cache(maxsize=16)
def _with_started(calls: tuple[Invocation, ...]) -> list[Invocation]:
    from projmem.model.command_runners import layers

    return [layer for call in calls for layer in layers(call)]


def _fitting(wanted: Sequence[Invocation], calls: Sequence[Invocation]) -> list[Invocation]:
    found = []
    for each in wanted:
        if not (fitting := [call for call in calls if _fits(each, call)]):
            return []
        found += fitting
    return found


def matching(pattern: str, command: str, *, through_runners: bool = True) -> list[Invocation]:
    """The command's invocations that the pattern matches. If it has several programs, all must be there.

    The program and its subcommands must match in order. Flags and other words may stand anywhere after them,
    and `*` stands for any part of a word.
    """
    wanted = _parsed(pattern)
    if not all("*" in each.program or each.program in command for each in wanted):
        return []
    calls = invocations(command, in_arguments=True)
    return _fitting(wanted, _with_started(calls) if through_runners else calls)


def is_exception(pattern: str) -> bool:
    return pattern.startswith("!")


def counted_patterns(patterns: Sequence[str]) -> list[str]:
    """Those of one memory that fit within the limits. Exceptions come first, so as not to be cut off."""
    kept, room = [], MOST_CHARACTERS
    for pattern in sorted(patterns, key=is_exception, reverse=True):
        if len(pattern) <= room:
            kept.append(pattern)
            room -= len(pattern)
    return kept[:MOST_PATTERNS]


def _is_excepted(call: Invocation, exception: str, calls: tuple[Invocation, ...]) -> bool:
    """The exception's last program is the call. Any others must be somewhere in the command."""
    if not (parsed := _parsed(exception[1:])):
        return False
    *others, wanted = parsed
    forms = _with_started((call,))
    if wanted.words[0] == "*" and wanted.words[1:]:  # any runner
        wanted, forms = wanted._replace(words=wanted.words[1:]), forms[1:]
    if "/" in (path := wanted.words[0].replace("\\", "/")):  # here the folder is what makes the difference
        typed = ((form, form.words[0].replace("\\", "/").removesuffix(".exe")) for form in forms)
        forms = [form for form, word in typed if "/" in word and _is_same_path(path, word)]
    return bool(_fitting([wanted], forms) and (not others or _fitting(others, _with_started(calls))))


def _is_same_path(wanted: str, path: str) -> bool:
    return _same_word(wanted, path) or ("*" in wanted and _fits_stars(wanted, path))


def matching_patterns(patterns: Sequence[str], command: str) -> list[str]:
    """Which of one memory's patterns match a call that none of its exceptions does."""
    patterns = counted_patterns(patterns)
    found = [pattern for pattern in patterns if not is_exception(pattern) and matching(pattern, command)]
    if not (found and (exceptions := list(filter(is_exception, patterns)))):
        return found
    calls = invocations(command, in_arguments=True)
    kept = tuple(call for call in calls if not any(_is_excepted(call, each, calls) for each in exceptions))
    return [pattern for pattern in found if _fitting(_parsed(pattern), _with_started(kept))]
