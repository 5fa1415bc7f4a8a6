"""Telling from a failure what was wrong with the command, and whether another makes the same mistake."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import takewhile

from projmem.learning.error_lines import output_lines
from projmem.learning.sighting import Sighting
from projmem.model.command_line import Invocation, invocations, is_flag
from projmem.model.command_patterns import has_word, matching, variables
from projmem.model.patterns import lazy_pattern

_LINES_AT_EACH_END = 12
_MOST_SUBCOMMANDS = 2
_WORD = r"""[`'"‘]?([^\s`'"’]{1,80})"""
_REFUSED_WORD = lazy_pattern(
    r"(?i)\b(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|unsupported|bad|no such|missing) (?:\w+ )?"
    r"(?:flag|option|switch|argument|(?:sub)?command|choice|field|script|task|target)(?:s|\(s\))?"
    rf"[: ]+(?:-- )?{_WORD}"
    rf"|(?:flag provided but not defined:|no rule to make target|no task|found argument|option name) {_WORD}"
    rf"|\b(?:command|script|task) {_WORD}[`'\"’] (?:is )?not found|{_WORD}[`'\"’] is not an? \w+ command"
    rf"|\b(?:option|flag) {_WORD}[`'\"’]? (?:is (?:unknown|not supported)|(?:was|has been) removed)"
)
_MISSING_PROGRAM = lazy_pattern(
    rf"command not found: {_WORD}|{_WORD}: (?:command )?not found$|{_WORD}' is not recognized as"
)
_MISSING_MODULE = lazy_pattern(rf"python[\d.]*: No module named {_WORD}")
MISSING_FOLDER = lazy_pattern(r"(?i)^cd:.*(?:no such file or directory|can't cd)")
_TOO_MANY_ARGUMENTS = lazy_pattern(r"(?i)accepts (?:at most )?\d arg|too many arguments")
_SUBCOMMAND = lazy_pattern(r"[a-z]+(?:[:_-][a-z]+)?")
SCRATCH = lazy_pattern(r"/tmp/|/var/folders/|/private/|\$")
_ENVIRONMENT_MANAGERS = ("conda", "mamba", "micromamba", "pyenv", "nvm", "fnm", "rvm", "sdk")
_HELP = frozenset(("--help", "-h", "help", "--version", "-V", "version"))
# These look around or tidy up. Their failures teach nothing, and they correct nothing.
_INCIDENTAL_NAMES = """
cd ls pwd echo printf cat head tail wc grep rg egrep find sed awk sort uniq cut tr tee jq which type command
test [ [[ : true false sleep export set source . mkdir rm cp mv touch diff nl stat file tree for read
"""
INCIDENTAL = frozenset(_INCIDENTAL_NAMES.split())


def asks_for_help(call: Invocation) -> bool:
    return not _HELP.isdisjoint(call.words[1:])


def activations(command: str) -> list[Invocation]:
    """Its calls that put other programs on the PATH, such as `source .venv/bin/activate`."""
    return [
        call
        for call in invocations(command)
        if (call.program in ("source", ".") and "activate" in "".join(call.words[1:2]))
        or (call.program in _ENVIRONMENT_MANAGERS and call.words[1:2] in (("activate",), ("use",)))
    ]


def main_calls(command: str) -> list[Invocation]:
    return [
        call for call in invocations(command) if call.program not in INCIDENTAL and not asks_for_help(call)
    ]


def head(call: Invocation) -> list[str]:
    """The program and its subcommands, such as `gh pr diff` or `python -m pytest`."""
    arguments = call.words[1:]
    if arguments[:1] == ("-m",) and call.program.startswith("python"):
        return [call.program, *arguments[:2]]
    if call.program in INCIDENTAL:
        return [call.program]
    if arguments[:1] == ("-C",):
        arguments = arguments[2:]
    return [call.program, *list(takewhile(_SUBCOMMAND.fullmatch, arguments))[:_MOST_SUBCOMMANDS]]


def wrong_command(words: Sequence[str], line: str, needs: int = 1, folder: str = "") -> Sighting:
    pattern = " ".join(word if re.fullmatch(r"\*\w+\*", word) else shlex.quote(word) for word in words)
    return Sighting("command", f"{pattern} {folder}".strip(), needs, line, pattern=pattern, folder=folder)


def _refused(call: Invocation, word: str) -> list[str] | None:
    """The words of a pattern for the call, if `word` is one of its flags, subcommands or listed values."""
    word = word.partition("=")[0].rstrip(".,:;")
    for flag in (word,) if is_flag(word) else (f"--{word}", f"-{word}"):
        if has_word(call, flag):
            return [*head(call), flag]
    if word in call.words[1:4] and re.fullmatch(r"\w[\w:-]*", word):
        return [call.program, *call.words[1 : call.words.index(word, 1) + 1]]
    is_listed = word.isalnum() and any(word in each.split(",") for each in call.operands if "," in each)
    return [*head(call), f"*{word}*"] if is_listed else None


def _named_in(line: str, calls: Sequence[Invocation], folder: str) -> Iterator[Sighting]:
    def named(expression: re.Pattern[str]) -> str:
        found = expression.search(line)
        return found[found.lastindex or 0] if found else ""

    refused, program, module = map(named, (_REFUSED_WORD, _MISSING_PROGRAM, _MISSING_MODULE))
    for call in calls:
        if refused and (words := _refused(call, refused)):
            yield wrong_command(words, line)
        elif program == call.words[0]:
            yield wrong_command([program], line)
        elif module and call.words[1:3] == ("-m", module):
            yield wrong_command(head(call), line)
        elif "--" in call.words and _TOO_MANY_ARGUMENTS.search(line):
            yield wrong_command([*head(call), "--"], line)
        elif call.program == "cd" and MISSING_FOLDER.search(line) and call.operands:
            target = call.operands[0]
            if target in line and not os.path.isabs(target):
                yield wrong_command(["cd", target], line, needs=2, folder=folder or ".")


def named_mistake(command: str, output: str, folder: str) -> Sighting | None:
    """The mistake that the output itself points to, by naming a word of the command.

    This holds whatever the exit status was, since a pipe may have hidden it.
    """
    calls = [
        call for call in invocations(command) if not (SCRATCH.match(call.words[0]) or asks_for_help(call))
    ]
    lines = output_lines(output)
    # Programs that print files or search them may be quoting an old error, which has a longer lead-in.
    ends = [*lines[:_LINES_AT_EACH_END], *lines[_LINES_AT_EACH_END:][-_LINES_AT_EACH_END:]]
    own = (line for line in ends if not re.match(r"[#/+>-]\S* |\S*[./]\S*[:-]\d+[:-]|\d+[:\t]", line))
    return next((found for line in own for found in _named_in(line, calls, folder)), None)


def repeats(mistake: Sighting, command: str, folder: str) -> bool:
    """Whether the command makes this mistake."""
    if mistake.folder not in ("", folder or "."):
        return False
    is_about_program = not (mistake.folder or mistake.unless or is_flag(mistake.pattern.rpartition(" ")[2]))
    if is_about_program and activations(command) and not activations(mistake.failed):
        return False
    for call in matching(mistake.pattern, command, through_runners=False):
        names = [each.partition("=")[0] for each in variables(call)]
        is_mended = any(word in names or has_word(call, word) for word in mistake.unless)
        # `.venv/bin/python` is another program than the `python` that failed.
        is_same_program = call.words[0] == call.program or call.words[0] in mistake.failed
        if is_same_program and not (is_mended or asks_for_help(call)):
            return True
    return False
