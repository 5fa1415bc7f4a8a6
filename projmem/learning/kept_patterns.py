"""The `commands` of the memory that a command draft becomes."""

import shlex

from projmem.learning.sighting import Sighting
from projmem.learning.wrong_commands import activations
from projmem.model.command_line import is_flag
from projmem.model.command_patterns import matching, matching_patterns


def _mended_by(pattern: str, word: str) -> str:
    return f"!{pattern} {word}" if is_flag(word) else f"!{word}=* {pattern}"


def kept_patterns(mistake: Sighting) -> list[str]:
    """The draft's pattern with its exceptions, or none if they cannot tell wrong from right."""
    if mistake.folder not in ("", "."):  # wrong in that folder only, and a pattern knows no folders
        return []
    pattern, (program, *arguments) = mistake.pattern, shlex.split(mistake.pattern)
    patterns = [pattern, *(_mended_by(pattern, word) for word in mistake.unless)]
    for call in activations(mistake.worked)[:1] if not activations(mistake.failed) else ():
        spellings = ("source", ".") if call.program in ("source", ".") else (call.program,)
        patterns += [f"!{shlex.join([each, *call.words[1:]])} && {program}" for each in spellings]
    if not arguments or matching_patterns(patterns, mistake.worked):
        # What was wrong is how the program was started, so the other ways to start it are not.
        by_runner, by_path = f"!* {program}", f"!*/{program}"
        paths = [f"!{shlex.quote(call.words[0])}" for call in matching(pattern, mistake.worked)]
        for choices in ([by_runner], [by_path, *paths]):
            fit = (each for each in choices if matching_patterns([pattern, each], mistake.failed))
            patterns += list(fit)[:1]
    return [] if matching_patterns(patterns, mistake.worked) else patterns
