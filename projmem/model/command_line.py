"""Shell command lines, split into the programs that they run. Nothing is expanded or executed."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from projmem.model.patterns import lazy_pattern

_LONGEST_LINE = 20_000
_MOST_NESTED_SHELLS = 2
_TOKEN = lazy_pattern(
    r"""(?P<skipped> [ \t\r]++ | \\\n | \#[^\n]*+ )
    | (?P<redirection> (?:\d|&)?(?:<<<|<<-?|>>|>\||[<>]&?)(?!\() )
    | (?P<operator> && | \|\| | \|&? | [;&\n`)] | [$<>]?\( )
    | (?P<word> (?: '[^']*+' | \$'(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+" | \\. | \$\{[^}\n]{0,200}\}
                  | (?!\$\()[^\s;&|<>()`] )++ )""",
    re.VERBOSE | re.DOTALL,
)
# `"$(cat <<'EOF' ... EOF)"` may hold any quotes, so the text is taken out before the line is split.
_HEREDOC = lazy_pattern(r"""(?<!<)<<-?[ \t]*\\?(['"]?)([A-Za-z_][\w-]{0,40})\1""")
_QUOTING = lazy_pattern(r"""\$?'([^']*)'|"((?:[^"\\]|\\.)*+)"|\\([^\w])""", re.DOTALL)
_ASSIGNMENT = lazy_pattern(r"[A-Za-z_]\w*\+?=")
_KEYWORDS = frozenset(("!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done"))
# Programs that only run the rest of their arguments, each with those of its flags that take a value.
_WRAPPERS = {
    "sudo": "-u -g",
    "env": "-u -C",
    "timeout": "-s -k",
    "nice": "-n",
    "xargs": "-n -I -P -L -d",
    **dict.fromkeys(("time", "nohup", "exec", "stdbuf"), ""),
}
_SHELLS = ("sh", "bash", "zsh", "dash")


class Invocation(NamedTuple):
    """One program with its arguments, unquoted. `follows` is the operator after it, such as `|` or `&&`."""

    words: tuple[str, ...]
    assignments: tuple[str, ...] = ()
    follows: str = ""

    @property
    def program(self) -> str:
        """Its name without the folder."""
        return re.split(r"[/\\]", self.words[0])[-1].removesuffix(".exe")

    @property
    def flags(self) -> list[str]:
        return [word for word in self.words[1:] if is_flag(word)]

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not is_flag(word)]


def is_flag(word: str) -> bool:
    return len(word) > 1 and word[0] == "-" and " " not in word.partition("=")[0]


def _without_heredocs(line: str) -> str:
    kept, position = [], 0
    while (opening := _HEREDOC.search(line, position)) and (start := line.find("\n", opening.end())) >= 0:
        closing = re.compile(rf"\n[ \t]*{opening[2]}(?![^\n)])").search(line, start)
        kept.append(line[position:start])
        position = closing.end() if closing else len(line)
    return "".join(kept) + line[position:]


def _unquoted(word: str) -> str:
    def content(found: re.Match[str]) -> str:
        return re.sub(r'\\(["\\$`])', r"\1", found[2]) if found[2] else found[1] or found[3] or ""

    return _QUOTING.sub(content, word)


def _simple_commands(line: str) -> Iterator[tuple[list[str], str]]:
    words: list[str] = []
    is_target = False
    for token in _TOKEN.finditer(line):
        if token["word"] and not is_target:
            words.append(_unquoted(token["word"]))
        elif token["operator"] and words:
            yield words, token["operator"]
            words = []
        is_target = bool(token["redirection"] or (is_target and token["skipped"]))
    yield words, ""


def _invocation(words: list[str], follows: str) -> Invocation | None:
    """Without the keywords, variable assignments and wrappers in front of the program."""
    assignments, wrapper, start = [], None, 0
    while start < len(words):
        word = words[start]
        if _ASSIGNMENT.match(word):
            assignments.append(word)
        elif word in _WRAPPERS and words[start + 1 :]:
            wrapper = word
        elif wrapper and (is_flag(word) or word[:1].isdigit()):
            start += word in _WRAPPERS[wrapper].split()
        elif word not in _KEYWORDS:
            return Invocation(tuple(words[start:]), tuple(assignments), follows) if word else None
        start += 1
    return None


def _script_of(call: Invocation) -> str:
    """The command line that `bash -c` is given."""
    has_script = call.program in _SHELLS and any(re.fullmatch("-[a-z]*c", flag) for flag in call.flags)
    return next(iter(call.operands), "") if has_script else ""


@lru_cache(maxsize=4096)
def invocations(line: str, depth: int = 0) -> tuple[Invocation, ...]:
    """In order. Quoted arguments and here-documents are data, except for the script of `sh -c`."""
    found: list[Invocation] = []
    for words, follows in _simple_commands(_without_heredocs(line[:_LONGEST_LINE])):
        if call := _invocation(words, follows):
            script = _script_of(call) if depth < _MOST_NESTED_SHELLS else ""
            found += invocations(script, depth + 1) if script else [call]
    return tuple(found)
