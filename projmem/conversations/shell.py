"""Shell command lines."""

import re
import shlex

_COMMAND_WIDTH = 4000


def programs(command: str) -> list[tuple[str, list[str]]]:
    """Each program in a shell command, with its arguments."""
    found = []
    for part in re.findall(r"""(?:'[^']*'|"[^"]*"|[^|;&\n])+""", command[:_COMMAND_WIDTH]):
        try:
            words = shlex.split(part)
        except ValueError:
            words = part.split()
        found += [(words[0].lower(), words[1:])] if words else []
    return found
