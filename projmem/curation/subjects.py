"""Memories that cite the same code or rule on the same thing. Only a reader can tell if both hold."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from projmem.anchors.anchor import cite
from projmem.model.inferred import is_inferred
from projmem.model.record import Record, created_at, links, subject_files
from projmem.search.similar import term_overlap, term_set

# The verbs that open a rule. "Run the tests" and "Add a test" are left out: many such rules hold at once.
_RULE = re.compile(
    r"(?:(?:always|never|do not|don['’]t|please) )?"
    r"(?:sort|order|keep|leave|preserve|pin|unpin|float|store|put|place|move|name|rename|commit|ignore|"
    r"delete|remove|drop|retain|cache|log|mock|stub|squash|rebase|merge|split|group|inline|indent|wrap|"
    r"quote|escape|hash|encrypt|retry|skip|allow|forbid|reject|accept|enable|disable|hide|show|vendor) "
    r"(?:(?:the|all|every|each|an?|our|any) )*"
    r"(?P<thing>[^,;:(]+?)"
    r"(?=[,;:(]|\.?$|\. | (?:in|into|on|at|to|by|with|without|as|for|from|under|when|before|after|if|"
    r"unless|so|because|and|that|out|\w+ly|\w{3,}ed)\b)",
    re.IGNORECASE,
)
_LONGEST_SUBJECT = 4
_FEW = 4
_MOST_COMPARED = 100
# The share of words that a pair needs, by what ties it. An inferred anchor is only a name in passing.
_WORDS_FOR_CHOSEN, _WORDS_FOR_INFERRED = 0.3, 0.6


@dataclass(frozen=True)
class SubjectPair:
    """`id` is the newer memory. `subject` is the code that both cite, or the thing that both rule on."""

    id: str
    description: str
    other_id: str
    other_description: str
    subject: str


def are_linked(one: Record, other: Record) -> bool:
    """A link shows that someone has seen both memories and decided between them, or wants both."""
    return any(to == b["id"] for a, b in ((one, other), (other, one)) for _, to in links(a))


def _sharing_code(records: Sequence[Record]) -> Iterator[tuple[Record, Record, str]]:
    citing: dict[tuple[str, bool], dict[str, tuple[Record, bool]]] = defaultdict(dict)
    for record in records:
        for anchor in record.get("anchors", ()):
            symbol, lines = anchor.get("symbol"), anchor.get("lines")
            place = cite(anchor["path"], symbol, None if symbol else lines), bool(symbol or lines)
            citing[place][record["id"]] = record, not is_inferred(record, "anchors", anchor)
    for (cited, is_narrow), holders in citing.items():
        is_telling = is_narrow and sum(is_chosen for _, is_chosen in holders.values()) <= _FEW
        for (one, ours), (other, theirs) in combinations(list(holders.values())[:_MOST_COMPARED], 2):
            least = _WORDS_FOR_INFERRED if not (ours and theirs) else 0 if is_telling else _WORDS_FOR_CHOSEN
            if term_overlap(one["description"], other["description"]) >= least:
                yield one, other, cited


def _apply_apart(one: Record, other: Record) -> bool:
    ours, theirs = (set(subject_files(each)) for each in (one, other))
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _ruling_alike(records: Sequence[Record]) -> Iterator[tuple[Record, Record, str]]:
    rules: dict[frozenset[str], list[tuple[Record, str]]] = defaultdict(list)
    for record in records:
        found = _RULE.match(record["description"][:300])
        if found and len(found["thing"].split()) <= _LONGEST_SUBJECT and (terms := term_set(found["thing"])):
            rules[terms].append((record, found["thing"]))
    for holders in rules.values():
        for (one, thing), (other, _) in combinations(holders[:_MOST_COMPARED], 2):
            is_near = term_overlap(one["description"], other["description"]) >= _WORDS_FOR_INFERRED
            if (len(holders) <= _FEW or is_near) and not _apply_apart(one, other):
                yield one, other, thing


def subject_pairs(
    records: Sequence[Record], known: Collection[frozenset[str]] = frozenset()
) -> list[SubjectPair]:
    """Each pair once, those with most words in common first. `known` holds pairs of ids to leave out."""
    pairs: dict[frozenset[str], SubjectPair] = {}
    for one, other, subject in (*_sharing_code(records), *_ruling_alike(records)):
        ids = frozenset((one["id"], other["id"]))
        if ids not in known and not are_linked(one, other):
            old, new = sorted((one, other), key=lambda each: (created_at(each) or "", each["id"]))
            texts = new["id"], new["description"], old["id"], old["description"]
            pairs.setdefault(ids, SubjectPair(*texts, subject))
    return sorted(
        pairs.values(),
        key=lambda pair: (-term_overlap(pair.description, pair.other_description), pair.id, pair.other_id),
    )
