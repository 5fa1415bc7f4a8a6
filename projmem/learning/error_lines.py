"""Finding the lines of a command's output that say why it failed."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from projmem.model.patterns import lazy_pattern

_HEAD, _TAIL = 20_000, 40_000
_LINE_WIDTH = 300
_MOST_ERRORS = 8
_TERMINAL_CODE = lazy_pattern(r"\x1b(?:\[[0-9;?]*[A-Za-z]|[()][A-Z0-9])")
# What a client, a task runner, a shell or a test runner puts in front of a line.
_PREFIX = lazy_pattern(
    r"^(?:\[[\w:. -]{1,30}\]\s+|E\s{2,}|[×✗✘✖❌]\s*"
    r"|(?:\(eval\)|zsh|/?(?:\w+/){0,5}(?:ba|da)?sh):(?: ?(?:line )?\d+:)? ?)+"
)
_POSITION = lazy_pattern(
    r"(?:\./)?((?:[A-Z]:)?[\w./\\@-]{1,200}\.\w{1,6})(?::\d+(?::\d+)?:?|\(\d+,\d+\):?)(?: -)?\s+"
)
_RULE = lazy_pattern(
    r"\(([a-z][a-z0-9]{3,30})\)$|\[([a-z@][\w/-]{3,60})\]$"
    r"|^(?:error |warning )?([A-Z]{1,4}\d{3,5})\b|^(lint/[\w/]+)"
)
_EXCEPTION = lazy_pattern(
    r"(?:Caused by: |Uncaught )?(?:\w{1,40}::){0,4}[\w.]{1,120}(?:Error|Exception)(?: \[\w+\])?: \S"
    r"|[\w.]{1,80}\.errors?\.\w+: \S"
)
_LABELLED = lazy_pattern(r"(?i)(?:[\w.-]{1,20}:? )?(?:error|fatal|panic|err!)(?:\[\w+\])?:? +\S")
_SYMPTOM = lazy_pattern(
    r"(?i)\b(?:not found|no such|cannot|can't|could not|couldn't|unable to|denied|refused|does not exist"
    r"|unknown|invalid|unrecognized|illegal|not supported|is not set|is required|missing|no module named|must"
    r"|out of memory|out of date|already in use|timed out|build constraints exclude)\b"
)
# Lines that are the same whatever the cause.
_SUMMARY = lazy_pattern(
    r"(?i)^(?:exit (?:code|status)|process exited|usage:|hint:|warning\b|traceback|error trace:|[\"{])"
    r"|^npm err(?:or|!) (?:code|a com)|^make\S*: \*\*\* \[|for more information|too many errors"
    r"|\b(?:task|command|script \S+|build|tests?|job|recipe \S+|compilation) (?:failed|exited)\b"
    r"|\bexit(?:ed with)? (?:code|status) \d|^\W*\d+ (?:failed|errors?|issues?|problems?)\b"
    r"|^(?:error|fatal):? (?:found \d|could not compile|aborting|collecting|at setup)"
    r"|^(?:raise|throw|except) "
)
# A test's expectation. A linter's message may use the same words.
_EXPECTATION = lazy_pattern(
    r"(?i)assert|^(?:error:? +)?(?:expect|should|not equal|received)|^-* ?fail(?:ed)?\b|_test\.go:\d+: "
    r"|\b(?:want|wanted|got)\b[ :=]"
)
# A slip that is made and mended in the course of ordinary work.
_SLIP = lazy_pattern(
    r"(?i)syntax ?error|indentationerror|taberror|nameerror|referenceerror|unboundlocal|invalid.syntax"
    r"|pars(?:e|ing) error|unclosed|unterminated|unexpected (?:token|closing|end of|eof)|unresolved reference"
    r"|prettier/prettier|\b(?:CS|FS|BC)\d{4,5}\b|\bTS(?!5\d{3}\b)\d{4,5}\b"
    r"|\bundefined\b|is not defined|(?:not|never) (?:used|read)|\bunused\b|\(typecheck\)|\bcannot use\b"
    r"|redeclared|no new variables|(?:not enough|too many) (?:arguments|return)|assignment mismatch"
    r"|cannot find (?:name|symbol|value)|\bE0\d{3}\b|\bconflict|could not apply"
    r"|\((?:gofmt|goimports|gci)\)|formatter would|^(?:type|attribute|key|index)error|mismatched types"
    r"|missing return|unknown field|nil pointer|nullpointer|index out of|^cd:|^stat |build constraints"
)
# A compiler or a type checker says `error:` at a place in the code. Few of those are more than a slip.
_COMPILER = lazy_pattern(
    r"(?i)(?:fatal )?error(?:\[[\w-]+\])?:(?!.*(?:no such file|import-(?:untyped|not-found)|no-untyped-))"
)
_SETTINGS_FILE = (".json", ".toml", ".yaml", ".yml", ".xml", ".ini", ".cfg", ".conf")
_RED_TEST = lazy_pattern(
    r"(?m)AssertionError|^\W*(?:--- )?FAIL(?:ED)?\b|\b[1-9]\d* (?:failed|failing)\b|\(fail\)"
)
_VARYING = lazy_pattern(r"0x[0-9a-f]+|\b[0-9a-f]{7,}\b|\d+|(?<![\w.])/\S+")


class ErrorLine(NamedTuple):
    """`signature` is the same for each occurrence of the error: a linter's rule, or the masked message."""

    text: str
    signature: str
    is_routine: bool
    is_lint: bool
    file: str


def signature_of(message: str) -> str:
    return _VARYING.sub("#", message.lower())


def output_lines(output: str) -> list[str]:
    if len(output) > _HEAD + _TAIL:
        output = f"{output[:_HEAD]}\n{output[-_TAIL:]}"
    lines = (line.strip()[: 2 * _LINE_WIDTH] for line in _TERMINAL_CODE.sub("", output).splitlines())
    return [bare for line in lines if (bare := _PREFIX.sub("", line).rstrip("━ "))]


def _errors(lines: list[str]) -> Iterator[tuple[int, ErrorLine]]:
    """Each with a rank. The more specific a line's form, the lower that is."""
    rows: Iterable[tuple[str, str]] = ((line, "") for line in lines)
    if any(line.startswith("--> ") or (line[0].isdigit() and "  error  " in line) for line in lines):
        from projmem.learning.long_diagnostics import one_line_each

        rows = one_line_each(lines)
    for line, given_rule in rows:
        position = _POSITION.match(line)
        file, message = (position[1], line[position.end() :]) if position else ("", line)
        if _SUMMARY.search(message):
            continue
        named = _RULE.search(message) if position else None
        rule = given_rule or (named[named.lastindex or 0] if named else "")
        forms = (rule, _EXCEPTION.match(message), _LABELLED.match(message), _SYMPTOM.search(message))
        if any(forms):
            rank = next(rank for rank, form in enumerate(forms) if form)
            in_code = file and not (given_rule or file.endswith(_SETTINGS_FILE))
            patterns = (_SLIP,) if rule and "_test.go" not in line else (_SLIP, _EXPECTATION)
            is_routine = bool(in_code and _COMPILER.match(message)) or any(
                pattern.search(line) or pattern.search(message) for pattern in patterns
            )
            yield rank, ErrorLine(message, rule or signature_of(message), is_routine, bool(rule), file)


def telling_lines(output: str) -> list[ErrorLine]:
    """The distinct errors of the most specific form that the output has, in order."""
    ranked = list(_errors(output_lines(output)))
    best = min((rank for rank, _ in ranked), default=0)
    distinct: dict[str, ErrorLine] = {}
    for rank, error in ranked:
        if rank == best:
            distinct.setdefault(error.signature, error)
    return list(distinct.values())[:_MOST_ERRORS]


def has_diagnostics(output: str) -> bool:
    """Whether the output reports an error in a form that ordinary output does not take."""
    return any(rank <= 2 for rank, _ in _errors(output_lines(output)))


def is_red_test(output: str) -> bool:
    """Go also prints FAIL when it could not start the tests."""
    return "[setup failed]" not in output and bool(_RED_TEST.search(output[-_TAIL:]))
