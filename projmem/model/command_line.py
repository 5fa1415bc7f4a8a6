"""Shell command lines, split into the programs that they run. Nothing is expanded or executed."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from projmem.model.patterns import lazy_pattern

_LONGEST_LINE = 20_000
_DEEPEST = 3
_MOST_EXPORTED = 20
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
    **dict.fromkeys(("sudo", "doas"), "-u -g --user --group"),
    **dict.fromkeys(("timeout", "gtimeout"), "-s -k --signal --kill-after"),
    "env": "-u -C --unset --chdir",
    "nice": "-n",
    "watch": "-n",
    "xargs": "-n -I -P -L -d",
    **dict.fromkeys(("time", "nohup", "exec", "stdbuf", "command", "builtin", "setsid", "cross-env"), ""),
}
_SHELLS = ("sh", "bash", "zsh", "dash")
_WRITING = (">", ">>", ">|")


class Invocation(NamedTuple):
    """One program with its arguments, unquoted. `follows` is the operator after it, such as `|` or `&&`.

    `wrappers` are programs in front of it, such as `sudo`, and `outputs` the targets of its `>` and `>>`.
    """

    words: tuple[str, ...]
    assignments: tuple[str, ...] = ()
    follows: str = ""
    wrappers: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()

    @property
    def program(self) -> str:
        """Its name without the folder."""
        return _name(self.words[0])

    @property
    def flags(self) -> list[str]:
        return [word for word in self.words[1:] if is_flag(word)]

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not is_flag(word)]


def _name(path: str) -> str:
    return path.rpartition("/")[2].rpartition("\\")[2].removesuffix(".exe")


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


class _Substitution(NamedTuple):
    """Where the text inside a `$(...)` is."""

    start: int
    end: int
    is_quoted: bool


def _substitutions(line: str) -> Iterator[_Substitution]:
    """The outermost ones. Quotes start afresh inside each, which a regular expression cannot follow."""
    opened: list[str] = []
    start = level = at = 0
    while at < len(line):
        character, inside = line[at], opened[-1] if opened else ""
        if character == "\\" and inside != "'":
            at += 1
        elif opened and character == inside[0]:
            opened.pop()
            if start and len(opened) == level:
                yield _Substitution(start, at, opened[-1:] == ['"'])
                start = 0
        elif inside in ("'", "'$", "\n"):
            pass
        elif line.startswith("$(", at):
            at += 1
            start, level = (start, level) if start else (at + 1, len(opened))
            opened.append(")")
        elif inside != '"':
            if character in "'\"":
                opened.append("'$" if line[at - 1 : at + 1] == "$'" else character)
            elif character == "(" and start:
                opened.append(")")
            elif character == "#" and not line[at - 1 : at].strip():
                opened.append("\n")
        at += 1


def _simple_commands(line: str) -> Iterator[tuple[Invocation, list[_Substitution]]]:
    """Each as it is written, with the substitutions in it. One may have no words, as in `done > file`."""
    waiting = list(_substitutions(line))[::-1] if "$(" in line else []
    plain = line
    for start, end, _ in waiting:  # blanked, so that each stays a part of its word
        plain = plain[: start - 2] + "_" * (end - start + 3) + plain[end + 1 :]
    words: list[str] = []
    outputs: list[str] = []
    inner, redirection = [], ""
    for token in _TOKEN.finditer(plain):
        while waiting and waiting[-1].end < token.end():
            inner.append(waiting.pop())
        if token["word"] and (not redirection or redirection.lstrip("0123456789&") in _WRITING):
            (outputs if redirection else words).append(_unquoted(line[token.start() : token.end()]))
        elif token["operator"] and (words or outputs or inner):
            yield Invocation(tuple(words), follows=token["operator"], outputs=tuple(outputs)), inner
            words, outputs, inner = [], [], []
        redirection = token["redirection"] or (redirection if token["skipped"] else "")
    yield Invocation(tuple(words), outputs=tuple(outputs)), inner


def _unwrapped(call: Invocation) -> Invocation | None:
    """Without the keywords, variable assignments and wrappers in front of the program."""
    words, start = call.words, 0
    assignments: list[str] = []
    wrappers: list[str] = []
    while start < len(words):
        word = words[start]
        only_looks_up = word == "command" and words[start + 1 : start + 2] in (("-v",), ("-V",))
        if _ASSIGNMENT.match(word):
            assignments.append(word)
        elif _name(word) in _WRAPPERS and start + 1 < len(words) and not only_looks_up:
            wrappers.append(_name(word))
        elif wrappers and (is_flag(word) or word[:1].isdigit()):
            start += word in _WRAPPERS[wrappers[-1]].split()
        elif word not in _KEYWORDS:
            outputs = () if word == "[[" else call.outputs  # there `>` compares
            found = Invocation(words[start:], tuple(assignments), call.follows, tuple(wrappers), outputs)
            return found if word else None
        start += 1
    return call._replace(words=(":",)) if call.outputs else None


def _script_of(call: Invocation) -> str:
    """The command line that `bash -c` or `eval` is given."""
    if call.program == "eval":
        return " ".join(call.words[1:])
    has_script = False
    for before, word in pairwise(call.words) if call.program in _SHELLS else ():
        if word[:1] in ("-", "+"):
            has_script = has_script or (word[1:].isalpha() and "c" in word)
        elif not (before[:1] in ("-", "+") and before[1:].isalpha() and before[-1] in "oO"):  # -o pipefail
            return word if has_script else ""
    return ""


def _inside(outer: Invocation, call: Invocation) -> Invocation:
    return call._replace(
        assignments=outer.assignments + call.assignments,
        wrappers=outer.wrappers + call.wrappers,
        outputs=outer.outputs + call.outputs,
    )


@lru_cache(maxsize=4096)
def invocations(line: str, depth: int = 0, *, in_arguments: bool = False) -> tuple[Invocation, ...]:
    """In order. Quoted arguments and here-documents are data, except for the script of `sh -c`.

    With `in_arguments`, it also has what a `"$(...)"` runs to make the text of an argument.
    """

    def nested(script: str) -> tuple[Invocation, ...]:
        return invocations(script, depth + 1, in_arguments=in_arguments) if depth < _DEEPEST else ()

    found: list[Invocation] = []
    exported: tuple[str, ...] = ()
    line = _without_heredocs(line[:_LONGEST_LINE])
    for written, substitutions in _simple_commands(line):
        for start, end, is_quoted in substitutions:
            if (in_arguments or not is_quoted) and line[start] != "(":  # `$((` is arithmetic
                found += nested(f"{line[start:end]}\n")
        if call := _unwrapped(written):
            if call.program == "export":
                exported = (*exported, *filter(_ASSIGNMENT.match, call.operands))[-_MOST_EXPORTED:]
            elif exported:
                call = call._replace(assignments=exported + call.assignments)
            script = nested(_script_of(call)) if call.program in (*_SHELLS, "eval") else ()
            found += [_inside(call, each) for each in script] or [call]
    return tuple(found)
