"""Finding the lesson in a commit message: whether it is a revert, and which sentences say why."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from projmem.commit_lessons import kinds
from projmem.commit_lessons.topics import is_negative, topic_words, without_prefix
from projmem.model.patterns import lazy_pattern
from projmem.model.text import clip, one_line, unix_lines
from projmem.sources.feeds.chunks import sanitized

_MOST_CHARACTERS = 6000
_SUBJECT_WIDTH, _REASON_WIDTH = 160, 320
_SHORT_BODY = 200
# Further down, a long message speaks of details or of other squashed commits.
_MOST_SENTENCES = 5
_REVERT = lazy_pattern(r"(revert(?:s|ed)?|reapply)(?:\([^)]*\))?[:!]*\s+(.+)", re.IGNORECASE)
_QUOTED = lazy_pattern(r'"(.+)"(.*)')
_REVERTED = lazy_pattern(
    r"This reverts commit ([0-9a-f]{7,64})(?:,\s+reversing\s+changes\s+made\s+to\s+[0-9a-f]+)?[.,]?"
)
_PULL_NUMBER = lazy_pattern(r"\s*\(#\d+\)$")
_NOT_PROSE = lazy_pattern(
    r"^(?:[A-Za-z]+(?:-\w+)+: .*|(?:Cc|Refs?|See|Link|Bug|Issue|Signed): .*|#.*|[-=_]{3,}"
    r"|\W*Generated with .*|\(cherry picked from .*|Reverts \S+#\d+"
    r"|(?:Fix(?:e[sd])?|Close[sd]?|Resolve[sd]?):? (?:\S*#\d+|http\S+)\.?"
    r"|.{0,40}https?://\S+)$",
    re.IGNORECASE | re.MULTILINE,
)
_CODE_BLOCK = lazy_pattern(r"^```.*?(?:^```|\Z)", re.DOTALL | re.MULTILINE)
_BULLET = lazy_pattern(r"(?:[-*•]|\d+[.)])\s")
_BLOCK_BREAK = lazy_pattern(rf"\n\s*\n|\n(?=[ \t]*{_BULLET.pattern})")
_SENTENCE_BREAK = lazy_pattern(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+")
_CAUSE = lazy_pattern(
    r"\b(?:because|otherwise|since|due to|caus(?:es|ed|ing)|(?:leads|led|leading) to|so that|turns out"
    r"|to (?:avoid|prevent)|prevents|avoids|previously|without this)\b",
    re.IGNORECASE,
)
_FAULT = lazy_pattern(
    r"^Before\b|\b(?:result(?:s|ed|ing) in|breaks|broke|broken|fails|failed|crashe[sd]|hangs|hung|deadlock\w*"
    r"|(?:would|could|will|can|was|were|starts?|started) (?:fail|hang|crash|break|leak|los|corrupt)\w*"
    r"|leak(?:s|ed)|silently|incorrectly|too (?:slow|large|many)|cannot|no longer|never|requires|rejects"
    r"|(?:does|did|do|is|are|was|were|could|would|ca|wo)(?:n't| not))\b",
    re.IGNORECASE,
)
# A sentence that opens with one of these verbs tells what the commit does, which is no reason.
_VERB_STEMS = """
add updat renam mov remov implement introduc refactor extract replac chang us mak creat bump document fix test
support allow includ improv simplif clean address appl switch convert delet drop keep set show align merg
cover enabl verif wir expos split restor commit committ correct squash automat pass return check read writ
handl ensur consolidat migrat reorder rewrit skip stor track display print log run
"""
_DESCRIPTION = lazy_pattern(
    r"(?:(?:this|it)(?: commit| change| patch| pr)? |also |now |and )?"
    rf"(?:\w+(?:\(.*?\))?: |(?:{'|'.join(_VERB_STEMS.split())})(?:e|es|ed|s|y|ies|ied)?\b)",
    re.IGNORECASE,
)
_FEATURE = lazy_pattern(r"feat[(:!]|(?:add|implement|introduce) ", re.IGNORECASE)
_ROUTINE = lazy_pattern(
    r"(?:merge |bump |release |v?\d+\.\d+|wip\b|fixup!|squash!|\[[\w.-]+\] auto|(?:chore|build)\(deps"
    r"|(?:docs|tests?|style)[(:])",
    re.IGNORECASE,
)


class Reading(NamedTuple):
    """For a revert, `subject` is that of the reverted change, and `reverted` has the hashes that it names."""

    kind: str
    subject: str
    reason: str = ""
    reverted: tuple[str, ...] = ()


def _sentences(body: str) -> Iterator[tuple[str, bool]]:
    """Each sentence of three words or more, and whether it is in a list of changes rather than of causes."""
    is_introduced = False
    for block in _BLOCK_BREAK.split(_NOT_PROSE.sub("", _CODE_BLOCK.sub("", body))):
        text = " ".join(block.split())
        bullet = _BULLET.match(text)
        for sentence in _SENTENCE_BREAK.split(text[bullet.end() if bullet else 0 :]):
            if sentence.count(" ") >= 2:
                yield sentence, bool(bullet) and not is_introduced
        if text and not bullet:
            is_introduced = text.endswith(":") and bool(_CAUSE.search(text) or _FAULT.search(text))


def _tells_why(sentence: str) -> bool:
    """A description of the change counts only if it names a cause; another sentence may name a fault."""
    return bool(_CAUSE.search(sentence) or (_FAULT.search(sentence) and not _DESCRIPTION.match(sentence)))


def _shares_topic(subject: str, text: str) -> bool:
    ours = topic_words(without_prefix(subject)).keys()
    return len(ours & topic_words(text).keys()) > len(ours) / 2


def _own_body(subject: str, body: str) -> str:
    """A squash lists its commits' messages under `*`. Only one with the same topic speaks for the whole."""
    if not body.lstrip().startswith("* "):
        return body
    parts = (part.partition("\n") for part in re.split(r"(?:\A|\n)\s*\n\* ", f"\n{body}"))
    return next((rest for heading, _, rest in parts if _shares_topic(subject, heading)), "")


def _reason(subject: str, body: str, *, is_expected: bool) -> str:
    """`is_expected` is for a revert or a "don't", whose body is its reason however that is worded."""
    sentences = list(_sentences(_own_body(subject, body)))
    is_feature = bool(_FEATURE.match(subject))  # its body mostly says how it works
    prose = [sentence for sentence, is_listed in sentences if not is_listed][:_MOST_SENTENCES]
    for place, sentence in enumerate(prose):
        if _CAUSE.search(sentence) if is_feature else _tells_why(sentence):
            # The sentences around it say what "this" is, and what was done about it.
            spans = ((max(place - 1, 0), place + 2), (max(place - 1, 0), place + 1), (place, place + 2))
            texts = (" ".join(prose[start:end]) for start, end in spans)
            return next((text for text in texts if len(text) <= _REASON_WIDTH), sentence)
    text = " ".join(prose)
    if is_expected and prose and (text.lower().startswith(("this", "it")) or not _DESCRIPTION.match(text)):
        return " ".join(prose[:2])
    is_short_remark = len(prose) == len(sentences) and len(text) <= _SHORT_BODY and text.count(" ") >= 4
    is_description = is_feature or _DESCRIPTION.match(text) or _shares_topic(subject, text)
    return text if is_short_remark and not is_description else ""


def _safe(text: str, width: int) -> str:
    return clip(one_line(text), width)


def subject_of(line: str) -> str:
    return _safe(_PULL_NUMBER.sub("", line), _SUBJECT_WIDTH)


def read_message(message: str) -> Reading:
    """Secrets are redacted first, since a secret that has been cut or rewrapped is not recognised."""
    line, _, body = sanitized(unix_lines(message[:_MOST_CHARACTERS])).strip().partition("\n")
    line = _PULL_NUMBER.sub("", line[:1000])
    reverted = tuple(_REVERTED.findall(body)[:20])
    revert = _REVERT.fullmatch(line) or _REVERT.fullmatch(without_prefix(line))
    if revert:
        quoted = _QUOTED.match(revert[2])
        subject, remark = (quoted[1], quoted[2].strip(" :,-")) if quoted else (revert[2], "")
        if revert[1].lower() == "reapply" or subject.startswith('Revert "'):
            return Reading(kinds.UNDOING, subject_of(subject), "", reverted)
        body = _REVERTED.sub("", body)
        reason = (
            _reason(subject, body, is_expected=True)
            or " ".join(text for text, _ in _sentences(body))
            or remark
        )
        return Reading(kinds.REVERT, subject_of(subject), _safe(reason, _REASON_WIDTH), reverted)
    is_warning = is_negative(line)
    reason = "" if _ROUTINE.match(line) else _reason(line, _REVERTED.sub("", body), is_expected=is_warning)
    has_own_reason = re.search(r"(?i)\w \w.* (?:because|since|otherwise) \w+ \w", line)
    kind = kinds.PLAIN if not (reason or has_own_reason) else kinds.WARNING if is_warning else kinds.EXPLAINED
    return Reading(kind, subject_of(line), _safe(reason, _REASON_WIDTH), reverted)
