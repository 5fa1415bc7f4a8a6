"""Finding lasting rules in what a person typed. Most of what they type is about the task in hand."""

import re
from collections.abc import Iterator

from projmem.learning.rule_keys import key_of
from projmem.learning.sighting import Sighting
from projmem.model.patterns import lazy_pattern

_PROMPT_WIDTH = 20_000
_LONGEST_RULE = 300
_MOST_RULES = 5
_FENCED = lazy_pattern(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)", re.MULTILINE | re.DOTALL)
# Quoted, indented or numbered like output, and so pasted rather than typed.
_PASTED = lazy_pattern(r"\s{4}|\t|\s*(?:[>|│#$⎿+]|//|\d+[:→\t ]\s{2}|[\w./-]+\.\w+:\d+|\[\w+\])")
_SENTENCE_END = lazy_pattern(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)\s+")
_LEAD_IN = lazy_pattern(
    r"(?i)(?:(?:[-*•]|\d+[.)])\s+|(?:no+|nope|nah|wrong|ok(?:ay)?|yes|also|again|btw|note|important|oh|hey)\b"
    r"\s*[,:;!—–-]+\s*|(?:and|but|so|also|please)\s+)*"
)
_PAUSE = r"(?:^|[,:;—–(]\s*|\s-\s|\b(?:so|please|also)\s+|,\s+(?:and|but)\s+)"
_CLAUSE = rf"(?:{_PAUSE}|\b(?:and|but)\s+)"
# A sentence that opens with a subject tells what happens: "Requests time out and never reach it".
_AFTER_AN_ORDER = (
    r"^(?!(?:the|an?|it|this|that|they|there|my|our|i|(?!always)\w+[^s\W]s)\b).*?\b(?:and|but)\s+"
)
# "never mind", "always the same" and "never called" are no rules.
_PLAIN_VERB = (
    r"(?=(?:\w+eed|embed|re(?:p)?ly|(?:ap|sup)ply|bring|ping|focus|alias)\b"
    r"|(?!(?:mind|been|had|has|seen|got|gets?|the|an?|in|on|at|to|said|saw|want|\w+(?:ed|[^s]s|ly|ing))\b)\w)"
)
_IN_THIS_PROJECT = r"\b(?:in|for|on) (?:this|our) (?:repo(?:sitory)?|project|code ?base|team)\b"
_ACT = r"(?:use|prefer|write|run|keep|put|name|mock|squash|pin)\b"
# Alone, most of those verbs give a task: "Run the tests in this repo".
_PRACTICE = rf"(?:(?:we )?(?:only |don'?t |do not ){_ACT}|we {_ACT}|(?:use|prefer|keep)\b)"
_PLEASE = r"(?:(?:can|could) you )?(?:please )?"
_ASKS_TO_REMEMBER = lazy_pattern(
    rf"(?i){_CLAUSE}{_PLEASE}(?:remember|memori[sz]e|don'?t forget that|note for the future)\b"
    r"(?! (?:when|how|what|why|if|where|whether|which|its|their|the (?:last|user|selected|chosen))\b)"
)
_REMEMBER_OPENING = lazy_pattern(rf"(?i)^{_PLEASE}remember(?: also)?(?: that| to| this:|[:,])? +")
_POINTS_BACK = lazy_pattern(
    rf"(?i)[,;]?\s*(?:and |so )?{_PLEASE}(?:remember|memori[sz]e) (?:that|this|it)"
    r"(?: for (?:the future|next time|later))?(?:,? please)?[.!?]*$"
)
_LASTING = lazy_pattern(
    r"(?i)\b(?:from now on|going forward|as a rule)\b"
    r"|\b(?:our|the|house) (?:convention|rule|policy)(?: here)?(?: is\b|:)"
    rf"|{_CLAUSE}(?:in (?:the )?future|next time),? (?!we (?:might|could|may|can|will))"
    rf"|(?:{_PAUSE}|{_AFTER_AN_ORDER}|\b(?:we|you)(?: should| must)? |\b(?:sure|you|we need) to )"
    rf"(?:always|never(?: ever)?|(?:don'?t|do not) ever) {_PLAIN_VERB}(?!\w+\W*$)"
    rf"|^(?:always|never) {_PLAIN_VERB}|^(?!(?:th\w+|it)\b)\w+(?: \w+)?s must (?:always|never)\b"
    rf"|{_IN_THIS_PROJECT},? (?:{_PRACTICE}|{_ACT}(?! (?:an?|the|some|me)\b)|.{{0,40}}\bmust\b)"
    rf"|^{_PRACTICE}.{{0,80}}{_IN_THIS_PROJECT}"
    r"|\bwe (?:only )?(?:use|prefer) \S+(?: here)?,? (?:not|never|instead of|rather than|over) "
)
_CORRECTION = lazy_pattern(
    r"(?i)^(?:don'?t|do not|stop \w+ing|avoid|you should(?:n'?t| not)?|we (?:don'?t |do not )?use|prefer)\b"
    r"|^use\b|\b(?:instead of|rather than)\b|, not \w|\bi (?:already )?told you\b"
)
_PUSHES_BACK = lazy_pattern(r"(?i)\s*(?:no+|nope|nah|wrong|again)\s*[,:;!—–-]")
_FOR_THIS_TASK = lazy_pattern(
    r"(?i)\b(?:now(?! on)|this time|yet|today|for the moment|on purpose|let'?s"
    r"|(?:this|that|these|those) (?:one|pr|branch|commit|task|case|change|function|file|test|line)s?)\b"
)
_HEDGED = lazy_pattern(
    r"(?i)\b(?:maybe|perhaps|i (?:think|guess|wonder)|not sure|what if|might)\b|^like\b"
    r"|^if\b(?! you .{1,100}, (?:always|never) )"
)


def _sentences(prompt: str) -> list[str]:
    lines = _FENCED.sub("", prompt[:_PROMPT_WIDTH]).split("\n")
    typed = (line.strip() for line in lines if not _PASTED.match(line))
    return [sentence for line in typed for sentence in _SENTENCE_END.split(line) if sentence]


def _sighting(sentence: str, needs: int) -> Iterator[Sighting]:
    lead_in = _LEAD_IN.match(sentence)
    text = sentence[lead_in.end() if lead_in else 0 :]
    text = _REMEMBER_OPENING.sub("", text)
    key = key_of(text)
    if len(key.split()) >= (1 if needs == 1 and len(text.split()) > 2 else 2) and len(text) <= _LONGEST_RULE:
        is_word = text.split()[0].isalpha() and text.split()[0].islower()
        text = text[0].upper() + text[1:] if is_word else text
        yield Sighting("rule", key, needs, text.rstrip("?"))


def _judge(sentence: str, previous: str) -> Iterator[Sighting]:
    # Words in quotation marks or code are mentioned, not meant.
    own = re.sub(r'"[^"]*"|“[^”]*”|`[^`]*`', "X", sentence)
    lead_in = _LEAD_IN.match(own)
    opening = own[lead_in.end() if lead_in else 0 :]
    asks = _ASKS_TO_REMEMBER.search(own)
    if asks and (pointer := _POINTS_BACK.search(sentence)):
        rule = sentence[: pointer.start()] or previous
        yield from () if rule.endswith("?") else _sighting(rule, 1)
    elif asks and (not own.endswith("?") or re.search("(?i)(?:can|could) you", own)):
        yield from _sighting(sentence, 2 if _FOR_THIS_TASK.search(own) else 1)
    elif own.endswith("?") or _FOR_THIS_TASK.search(own) or _HEDGED.search(opening):
        return
    elif _LASTING.search(opening):
        yield from _sighting(sentence, 1)
    elif (_CORRECTION.search(opening) or _PUSHES_BACK.match(own)) and "anything" not in own.lower():
        yield from _sighting(sentence, 2)


def rules_in(prompt: str) -> list[Sighting]:
    """A rule that is worded as lasting counts at once. A plain correction has to be made again."""
    sentences = [sentence for sentence in _sentences(prompt) if len(sentence) <= 2 * _LONGEST_RULE]
    found: dict[str, Sighting] = {}
    for sentence, previous in zip(sentences, ["", *sentences], strict=False):
        for sighting in _judge(sentence, previous):
            if sighting.key not in found or sighting.needs < found[sighting.key].needs:
                found[sighting.key] = sighting
    return sorted(found.values(), key=lambda sighting: sighting.needs)[:_MOST_RULES]
