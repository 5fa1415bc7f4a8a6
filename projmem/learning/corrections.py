"""Whether a command that worked corrects one that failed, and is the only change that can explain it."""

import re
import shlex
from itertools import pairwise, product
from pathlib import PurePosixPath

from projmem.learning.purposes import changes_files, chore, installs, only_looks, share_a_purpose
from projmem.learning.sighting import Sighting
from projmem.learning.wrong_commands import (
    INCIDENTAL,
    MISSING_FOLDER,
    SCRATCH,
    activations,
    asks_for_help,
    head,
    main_calls,
    repeats,
    wrong_command,
)
from projmem.model.command_line import Invocation, invocations, is_flag
from projmem.model.command_patterns import has_word, matching
from projmem.model.command_runners import layers
from projmem.model.patterns import lazy_pattern

# These change what a program prints, or nothing at all, so they cannot be why it worked.
_COSMETIC_NAMES = """
-q -qq -v -vv -vvv -xvs -xv -vs --quiet --verbose --silent --debug --color --no-color --tb --no-pager
--stacktrace --info --log-level --loglevel --progress NO_COLOR FORCE_COLOR DEBUG RUST_BACKTRACE RUST_LOG
"""
_COSMETIC = frozenset(_COSMETIC_NAMES.split())
_ENVIRONMENT = lazy_pattern(r"(?i)module|import|version|engine|not found|syntax ?error")


def _parts(call: Invocation) -> set[str]:
    words = (word for word in call.words if len(word) < 80 and " " not in word)
    return {part for word in words for part in re.findall(r"[a-z]{3,}|\d{2,}", word.lower())} - {"run"}


def _reaches(call: Invocation, missing: str) -> bool:
    """Whether the call creates the missing folder, or enters it by another path."""
    is_about_folder = call.program in ("cd", "mkdir") or head(call)[:2] == ["git", "clone"]
    return is_about_folder and any(
        PurePosixPath(each).name == PurePosixPath(missing).name for each in call.operands
    )


def corrects(mistake: Sighting, command: str) -> bool:
    """Whether a command that worked is another try at what the mistaken one was for."""
    wrong = next(iter(matching(mistake.pattern, mistake.failed)), None)
    if wrong is None or repeats(mistake, command, mistake.folder):
        return False
    if wrong.program == "cd":
        if any(_reaches(call, wrong.operands[0]) for call in invocations(command)):
            return True
        pairs = product(main_calls(mistake.failed), main_calls(command))
        return any(head(first) == head(second) and _parts(first) == _parts(second) for first, second in pairs)
    tries = (call for call in invocations(command) if not asks_for_help(call))
    return any(_is_another_try(shlex.split(mistake.pattern), wrong, call) for call in tries)


def _is_another_try(pattern: list[str], wrong: Invocation, call: Invocation) -> bool:
    *parent, last = pattern
    if call.program in INCIDENTAL and call.program != wrong.program:
        return False
    if chore(call) not in ("", chore(wrong)):
        return False
    is_same_program = call.program == wrong.program
    started = layers(call)[-1]
    if not parent or parent[1:] == ["-m"]:  # the program was missing
        if is_same_program and not parent:  # it was found by its whole path
            return call.program not in INCIDENTAL
        has_same_words = 2 * len(_parts(call) & _parts(wrong)) >= max(len(_parts(wrong)), 1)
        is_version = not parent and call.program.startswith(last)
        return is_version or has_same_words or started.program == last or share_a_purpose(wrong, call)
    shares_operand = bool(set(call.operands) & set(wrong.operands) - set(pattern))
    is_sibling = is_same_program and head(call)[: len(parent)] == parent[:3]
    if is_flag(last) or "*" in last:
        is_related = started.program == wrong.program or share_a_purpose(wrong, call)
        return is_sibling if is_same_program else shares_operand and is_related
    # A missing subcommand or task: that another one works says nothing, unless it does the same job.
    names = {part for word in call.operands[: len(parent)] for part in (word, *re.split("[:_-]", word))}
    is_alike = last in names or (is_sibling and any(_is_misspelling(last, name) for name in names))
    return is_alike or (is_sibling and shares_operand) or share_a_purpose(wrong, call)


def _is_misspelling(wrong: str, word: str) -> bool:
    from difflib import SequenceMatcher

    return not word[-1:].isdigit() and SequenceMatcher(None, wrong, word).ratio() > 0.82


def is_typo(mistake: Sighting, command: str) -> bool:
    """One slip of the keys says nothing about the project."""
    wrong = shlex.split(mistake.pattern)[-1]
    words = {word for call in invocations(command) for word in call.words if len(word) < 40} - {wrong}
    return any(_is_misspelling(wrong, word) for word in words)


def _are_options(words: list[str], call: Invocation) -> bool:
    """Whether each word is a flag of the call, or follows one as its value."""
    values = {word for before, word in pairwise(call.words) if is_flag(before) and "=" not in before}
    return all(is_flag(word) or (word in values and word != "..." and " " not in word) for word in words)


def _difference(wrong: Invocation, right: Invocation, line: str) -> Sighting | None:
    dropped, added = ([w for w in a.words if w not in b.words] for a, b in ((wrong, right), (right, wrong)))
    names = [each.partition("=")[0] for each in right.assignments if each not in wrong.assignments]
    if wrong.program != right.program:
        is_swap = wrong.words[1:] == right.words[1:] != ()
        if is_swap and right.program.rstrip("0123456789.") == wrong.program.rstrip("0123456789."):
            return wrong_command([wrong.program], line)
        runs_the_same = right.words[-len(wrong.words) :] == wrong.words
        goals = [[word for word in call.words[1:] if word != "run"] for call in (wrong, right)]
        has_same_goal = goals[0] == goals[1] != []
        return wrong_command(head(wrong), line) if runs_the_same or has_same_goal else None
    if wrong.words[0] == wrong.program != right.words[0] and wrong.words[1:] == right.words[1:]:
        return None if SCRATCH.match(right.words[0]) else wrong_command([wrong.program], line)
    # Options may come before the subcommands, as in `kubectl -n staging get pods`.
    has_same_head = head(wrong)[:2] == head(right)[:2]
    only_gains = not dropped and wrong.words == tuple(word for word in right.words if word not in added)
    if not (has_same_head or only_gains) or not (dropped or added or names):
        return None
    if not (_are_options(dropped, wrong) and _are_options(added, right)):
        return None
    if flags := [word.partition("=")[0] for word in dropped if is_flag(word)]:
        # Short flags such as -x or -v come and go between runs, and count only if the error names them.
        is_gone = len(flags) == 1 and flags[0].startswith("--") and not has_word(right, flags[0])
        is_cause = is_gone and (flags[0] not in _COSMETIC or flags[0] in line)
        return wrong_command([*head(wrong), *flags], line) if is_cause else None
    fix = [*(word.partition("=")[0] for word in added if is_flag(word) and word != "-C"), *names]
    fix = [word for word in fix if word not in _COSMETIC]
    if dropped or not fix:
        return None
    # An option that picks a place, such as a namespace, may suit one task only.
    needs = 1 if has_same_head else 2
    return wrong_command([*head(wrong), *_blamed(wrong, line)], line, needs)._replace(unless=tuple(fix))


def _blamed(call: Invocation, line: str) -> list[str]:
    """The operand that the error names. With another operand, the command may well be right."""
    named = set(re.findall(r"[\w-]+", line))
    operands = (word for word in call.operands if word not in head(call))
    blamed = [word for word in operands if PurePosixPath(word.rstrip("./")).name in named][:1]
    return blamed if matching(shlex.join([*head(call), *blamed]), shlex.join(call.words)) else []


def _by_activation(failed: str, worked: str, line: str) -> Sighting | None:
    """The same call failed outside an environment, and worked in it."""
    if activations(failed) or not activations(worked) or not _ENVIRONMENT.search(line):
        return None
    again = {call.words for call in main_calls(worked)}
    same = [call for call in main_calls(failed) if call.words in again and call.words[0] == call.program]
    return wrong_command([same[0].program], line) if len(same) == 1 else None


def mistake_by_difference(failed: str, worked: str, line: str) -> Sighting | None:
    """The mistake, when the command that worked is the failed one with another program, flag or variable."""
    if MISSING_FOLDER.search(line) or "cannot change to" in line:  # the program never got to work
        return None
    pairs = product(main_calls(failed), main_calls(worked))
    found = (_difference(*pair, line) for pair in pairs if not SCRATCH.match(pair[0].words[0]))
    return next(filter(None, found), None) or _by_activation(failed, worked, line)


def _is_retry(first: Invocation, call: Invocation) -> bool:
    """Whether the call is the first one again, give or take its options, its version and its runner."""
    ours, theirs = (layers(each)[-1] for each in (first, call))
    is_same_program = first.program.rstrip("0123456789.") == call.program.rstrip("0123456789.")
    has_same_goal = ours.operands == theirs.operands and ours.program == theirs.program
    return (
        has_same_goal
        or (is_same_program and first.operands == call.operands)
        or _difference(first, call, "") is not None
    )


def may_have_mended(
    failed: str, mistake: Sighting | None, command: str, excerpt: str, *, has_failed: bool
) -> bool:
    """Whether the command did something that could make the failed one work as it stands.

    If the error named the mistake, only installing what it named can. Otherwise anything but a look can.
    """
    calls = invocations(command)
    if mistake:
        missing = shlex.split(mistake.pattern)[-1]
        return not has_failed and any(installs(call, missing) for call in calls)
    if any(map(changes_files, calls)):
        return True
    calls = invocations(excerpt)  # `failed` is an excerpt too, with the same masks and short paths
    before, firsts = {call.words for call in invocations(failed)}, main_calls(failed)
    new = (call for call in calls if call.words not in before and not only_looks(call))
    others = [call for call in new if not any(_is_retry(first, call) for first in firsts)]
    if any(_is_retry(first, call) for first, call in product(firsts, calls)):
        preparing = activations(excerpt)  # these and an export are a part of the retry
        others = [call for call in others if call.program != "export" and call not in preparing]
    return any(map(chore, others)) if has_failed else bool(others)
