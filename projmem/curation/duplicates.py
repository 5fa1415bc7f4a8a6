"""Sorting close memories into duplicates and possible contradictions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from projmem.curation.neighbors import Neighbors
from projmem.model.record import DEFAULT_IMPORTANCE, Record, body_texts, created_at
from projmem.model.results import Progress
from projmem.search.filters import Filters, where_for
from projmem.search.similar import disagreement, term_overlap
from projmem.workspace.collection import Shelf
from projmem.workspace.workspace import Workspace

THRESHOLD = 0.88
# A disagreement counts between memories on one subject: alike, and in much the same words.
_SAME_SUBJECT = 0.65
_SHARED_TERMS = 0.6
_LARGEST_GROUP = 100
# Paths, dotted names, snake_case, camelCase and deployment stages. Vectors barely tell two of a kind apart.
_NAME = re.compile(r"\b(?:\w{2,}(?:[./_]\w+)+|[A-Za-z][a-z]+[A-Z]\w+|(?i:staging|production|development))\b")


@dataclass(frozen=True)
class Duplicate:
    id: str
    description: str
    similarity: float


@dataclass(frozen=True)
class Group:
    """The memory that stays, and those that it takes in."""

    id: str
    description: str
    duplicates: list[Duplicate]


@dataclass(frozen=True)
class Contradiction:
    """`id` is the newer memory. `reason` is `negation`, `number`, `version` or `order`."""

    id: str
    description: str
    other_id: str
    other_description: str
    reason: str
    similarity: float


def _keeper_first(record: Record) -> tuple[int, int, str, str]:
    importance = record.get("importance", DEFAULT_IMPORTANCE)
    return -importance, -len(body_texts(record)), created_at(record) or "", record["id"]


def _name_different_things(*pair: Record) -> bool:
    """Each names something that the other does not, as with client.py and server.py."""
    ours, theirs = (record["description"] for record in pair)
    return all(
        any(name.lower() not in other.lower() for name in _NAME.findall(one))
        for one, other in ((ours, theirs), (theirs, ours))
    )


def comparable_records(shelf: Shelf) -> list[Record]:
    """Dated facts are left out: they are meant to repeat and to differ over time."""
    records = (entry.memory.to_dict() for entry in shelf.entries(*where_for(Filters(status="active,stale"))))
    return sorted((record for record in records if "triple" not in record), key=_keeper_first)


class Comparison:
    def __init__(
        self, workspace: Workspace, shelf: Shelf, records: Sequence[Record], progress: Progress
    ) -> None:
        self._records = records
        self._neighbors = Neighbors(workspace, shelf, records, progress)
        self._reasons: dict[tuple[int, int], str | None] = {}
        self._written_ns = dict(shelf.catalog.rows("SELECT id, modified_ns FROM entries"))

    def _age_order(self, record: Record) -> tuple[str, int, str]:
        """Stored times are whole seconds, so the files' own times settle a tie."""
        return created_at(record) or "", self._written_ns.get(record["id"], 0), record["id"]

    def _reason(self, one: int, other: int) -> str | None:
        pair = min(one, other), max(one, other)
        if pair not in self._reasons:
            self._reasons[pair] = disagreement(self._records[pair[0]], self._records[pair[1]])
        return self._reasons[pair]

    def _are_distinct(self, one: int, other: int) -> bool:
        records = self._records[one], self._records[other]
        return bool(self._reason(one, other)) or _name_different_things(*records)

    def _members(self, keeper: int, threshold: float, taken: set[int]) -> list[int]:
        """Each is close to the keeper itself, so that no chain of small steps joins distant memories."""
        members, seen = [keeper], {keeper}
        for member in members:  # which grows meanwhile
            for other in sorted(self._neighbors.of[member] - seen - taken):
                seen.add(other)
                if (
                    len(members) < _LARGEST_GROUP
                    and self._neighbors.similarity(keeper, other) >= threshold
                    and self._records[other]["status"] == self._records[keeper]["status"]
                    and not any(self._are_distinct(held, other) for held in members)
                ):
                    members.append(other)
        return members

    def groups(self, threshold: float) -> list[Group]:
        records, similarity = self._records, self._neighbors.similarity
        taken: set[int] = set()
        groups = []
        for keeper, record in enumerate(records):
            if keeper not in taken and len(members := self._members(keeper, threshold, taken)) > 1:
                taken.update(members)
                duplicates = [
                    Duplicate(records[other]["id"], records[other]["description"], similarity(keeper, other))
                    for other in members[1:]
                ]
                groups.append(Group(record["id"], record["description"], duplicates))
        return groups

    def _is_one_subject(self, one: int, other: int, threshold: float) -> bool:
        overlap = term_overlap(self._records[one]["description"], self._records[other]["description"])
        similarity = self._neighbors.similarity(one, other)
        return similarity >= threshold or (similarity >= _SAME_SUBJECT and overlap >= _SHARED_TERMS)

    def contradictions(self, threshold: float) -> list[Contradiction]:
        """The closest pairs first."""
        found = []
        for one, others in enumerate(self._neighbors.of):
            for other in others:
                is_close = one < other and self._is_one_subject(one, other, threshold)
                if is_close and (reason := self._reason(one, other)):
                    pair = self._records[one], self._records[other]
                    old, new = sorted(pair, key=self._age_order)
                    texts = new["id"], new["description"], old["id"], old["description"]
                    found.append(Contradiction(*texts, reason, self._neighbors.similarity(one, other)))
        return sorted(found, key=lambda each: (-each.similarity, each.id, each.other_id))
