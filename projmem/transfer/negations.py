"""List items whose meaning is reversed by a heading or a lead-in, such as "Never do any of these".

Facts are shown and searched one by one, so each such item is stored with those words before it.
"""

import re
from collections.abc import Sequence

from projmem.model.record import Record

_LONGEST = 120
_LIST_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)]) +(?:\[[ xX]\] +)?")
_HEADING = re.compile(r"(#{1,6}) +(.*)|(.*)\n(?:(=)+|-+)")
_BOLD_LINE = re.compile(r"\W{0,4}(\*\*|__)[^*\n]+\1")
_EMPHASIS = re.compile(r"\*+|(?<!\w)_+|_+(?!\w)")
_SENTENCE_END = re.compile(r"[.!?] +|\n\s*(?=[A-Z])")
_NOT = (
    r"(?:never|don'?ts?|do not|(?:must|should|shall|may|can) ?not|(?:must|should)n't|not to|avoid(?:ed)?"
    r"|(?:are|is) not(?= doing)|not(?= doing))"
)
_BAD = (
    r"(?:anti-? ?patterns?|forbidden|prohibited|banned|disallowed|discouraged|non-goals?|no-nos?"
    r"|not (?:allowed|permitted|recommended)|out of scope|bad (?:practices?|habits?|patterns?|examples?)"
    r"|common mistakes)"
)
_ANY_OF_THESE = r"(?: (?:ever|do|doing|use|any|of|all|these|this|those|the|following|things)\b)*"
# "Avoid default exports" is a rule by itself. A heading negates its list only if it leaves the object open.
_NEGATING_TITLE = re.compile(
    rf"\b{_NOT}(?:(?<!avoid) \w+)?{_ANY_OF_THESE}$|\b{_NOT} .*\b(?:these|the following)(?: \w+){{0,3}}$"
    rf"|^(?:\S+ ){{0,3}}{_BAD}\b|\b{_BAD}$|^(?:bad|wrong|incorrect|mistakes)$"
)
_NEGATING_LEAD = re.compile(
    rf"^(?:\S+ ){{0,3}}{_NOT} (?:(?:on|in|for|during|under|when|while|without)\b"
    rf"|.* (?:when|if|to|for|in|on)$)|\bthat (?:must|should) (?:not|never)\b"
)
# "Infer, or propose; never guess" is followed by what to do.
_AFTERTHOUGHT = re.compile(r"[;,] (?:never|do not|don't) \w+$")
# A list of both kinds, a condition, or the remedy for what was ruled out.
_NOT_NEGATING = re.compile(
    r"\bdo'?s\b|\bdo (?:and|or|vs) do|\b(?:always|good|best|allowed|patterns) (?:\w+ )?(?:and|or|vs)\b"
    rf"|\binstead\b|^(?:if|when|to|how to)\b(?! not to)|\b{_NOT} (?:forget|skip these)\b"
)
_REMEDY = re.compile(
    r"(?:do|always|instead|good|better|best|correct|right|prefer\w*|recommended|allowed|fix|solution|why"
    r"|exceptions?|alternatives?)\b|.*\binstead\b"
)
_SPEAKS_FOR_ITSELF = re.compile(
    rf"\W*(?:{_NOT}|not?|instead|always|prefer)\b|\W*(?:do|good|better|correct|fix|why)\W*:|\W*[✅❌🚫]",
    re.IGNORECASE,
)
_LABELLED = re.compile(r"\*\*[^*\n]{1,40}(?::\*\*|\*\*:)")


def _shown(text: str) -> str:
    """Without emphasis and the closing colon. Of a long text, the end, which is next to the list."""
    text = " ".join(_EMPHASIS.sub("", text[-4 * _LONGEST :]).split()).rstrip(":. ")
    return text if len(text) <= _LONGEST else text[-_LONGEST:].partition(" ")[2]


def _words(text: str) -> str:
    text = re.sub(r"[/&]", " and ", _shown(text).lower().replace("’", "'"))
    return " ".join(re.findall(r"[^\W\d][\w'-]*", text))


def _negates(text: str, *, is_lead: bool = False) -> bool:
    words = _words(text)
    found = _NEGATING_TITLE.search(words) or (is_lead and _NEGATING_LEAD.search(words))
    return bool(found) and not (_NOT_NEGATING.search(words) or _AFTERTHOUGHT.search(_shown(text)))


def _from_headings(headings: Sequence[str]) -> list[str]:
    """The nearest heading that negates, and those below it."""
    for depth in reversed(range(len(headings))):
        if _negates(headings[depth]):
            return list(map(_shown, headings[depth:]))
        if _REMEDY.match(_words(headings[depth])):
            break
    return []


def _from_lead(block: str) -> list[str] | None:
    """What a paragraph does to the list below it. None if it leaves that to the headings."""
    is_lead = block.rstrip("*_").endswith(":")
    if not (is_lead or _BOLD_LINE.fullmatch(block) or len(block.split()) <= 2 or "these" in block.split()):
        return None
    last = _SENTENCE_END.split(_EMPHASIS.sub("", block))[-1]
    if _negates(last, is_lead=is_lead):
        return [_shown(last)]
    return [] if _REMEDY.match(_words(last)) else None


def negations(blocks: Sequence[str], headings: Sequence[str] = ()) -> list[str]:
    """For each block, the words that negate it, or nothing. `headings` are those above the first block."""
    path = [(0, heading) for heading in headings]
    above, lead = _from_headings(headings), None
    found = []
    for block in blocks:
        words: list[str] = []
        if marker := _LIST_ITEM.match(block):
            words, item = above if lead is None else lead, block[marker.end() :].replace("’", "'")
            # Below the heading of one anti-pattern, "**Severity**:" and the like only describe it.
            if _SPEAKS_FOR_ITSELF.match(item) or (words[1:] and _LABELLED.match(item)):
                words = []
        elif heading := _HEADING.fullmatch(block):
            level = len(heading[1] or heading[4] or "##")
            path = [*(each for each in path if each[0] < level), (level, heading[2] or heading[3] or "")]
            above, lead = _from_headings([title for _, title in path]), None
        elif not block.startswith(("```", "~~~")):
            lead = _from_lead(block)
        found.append(" > ".join(words))
    return found


def _description(description: str, title: str, blocks: Sequence[str], words: Sequence[str]) -> str:
    """A description that quotes a negated item must have the negation too, which its title may lack."""
    for block, negation in zip(blocks, words, strict=False):
        if negation and description.startswith(title.rstrip(":")):
            heading, rest = title.rstrip(":"), description[len(title.rstrip(":")) :]
            first, opening = negation.partition(" > ")[0], " ".join(block.split()[1:4])
            if opening in rest and first not in " ".join(_EMPHASIS.sub("", description).split()):
                return f"{heading} > {first}{rest}" if heading else f"{first}: {rest}"
            break
    return description


def negate(
    fields: Record, blocks: Sequence[str], words: Sequence[str], title: str | None = None
) -> dict[str, str]:
    """Put the blocks' `negations` into the fields made from them. Returns each new text with the old.

    The facts end as the blocks do. `title` is given if the description goes on with the opening blocks.
    """
    facts, changed = list(fields.get("remembered_facts", ())), {}
    for back in range(-1, -min(len(facts), len(blocks)) - 1, -1):
        if words[back] and facts[back] == blocks[back] and (marker := _LIST_ITEM.match(facts[back])):
            facts[back] = f"{marker[0]}{words[back]}: {facts[back][marker.end() :]}"
            changed[facts[back]] = blocks[back]
    fields["remembered_facts"], old = facts, fields["description"]
    if title is not None and (new := _description(old, title, blocks, words)) != old:
        fields["description"], changed[new] = new, old
    return changed
