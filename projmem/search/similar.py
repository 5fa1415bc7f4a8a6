"""Memories that say nearly the same as a given one. They are reported, and never changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from projmem.embedding.profiles import DEFAULT_SCALE
from projmem.index.terms import terms
from projmem.model.contradiction import contradiction
from projmem.model.record import Record, body_texts
from projmem.search.engine import Query, rank
from projmem.search.filters import Filters
from projmem.workspace.collection import Collection
from projmem.workspace.workspace import Workspace

# `Similar.similarity` is on one scale for every model. From here up, two memories say much the same.
ALIKE = DEFAULT_SCALE.alike
_SHARED_TERMS = 0.6
_MOST = 3


@dataclass(frozen=True)
class Similar:
    """`contradiction` is `negation`, `number`, `version` or `order` when the two may disagree."""

    id: str
    description: str
    store: str
    similarity: float
    contradiction: str | None


@lru_cache(maxsize=65_536)
def term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


@lru_cache(maxsize=65_536)
def _terms_without_numbers(text: str) -> frozenset[str]:
    return frozenset(term for term in term_set(text) if not term[0].isdigit())


def term_overlap(first: str, second: str) -> float:
    """The share of terms in common, weighted towards the shorter text."""
    # Numbers are left out, so that two texts which differ only in a number are still compared.
    ours, theirs = _terms_without_numbers(first), _terms_without_numbers(second)
    shorter, longer = sorted((len(ours), len(theirs)))
    return len(ours & theirs) / (0.8 * shorter + 0.2 * longer) if shorter else 0.0


def _statements(record: Record) -> list[str]:
    return [record["description"], *body_texts(record)[:30]]


def disagreement(first: Record, second: Record) -> str | None:
    """Compares the descriptions, then each pair of facts that are about the same thing."""
    if "triple" in first and "triple" in second:
        return None  # dated facts are meant to differ from one period to the next
    if found := contradiction(first["description"], second["description"]):
        return found
    steps = [dict.fromkeys(map(term_set, each.get("solution_pattern", ()))) for each in (first, second)]
    if [step for step in steps[0] if step in steps[1]] != [step for step in steps[1] if step in steps[0]]:
        return "order"
    ours, theirs = _statements(first), _statements(second)
    for one in (text for text in ours if text not in theirs):
        for other in (text for text in theirs if text not in ours):
            if term_overlap(one, other) >= 0.5 and (found := contradiction(one, other)):
                return found
    return None


def similar_to(
    workspace: Workspace, record: Record, *, embed: bool, collections: Sequence[Collection] | None = None
) -> list[Similar]:
    text = record["description"]
    query = Query(text[:1000], Filters(), mode="hybrid" if embed else "keyword")
    unrelated = {record["id"], *record.get("relationships", {}).get("supersedes", ())}
    found = []
    for candidate in rank(workspace, query, collections)[: 4 * _MOST]:
        entry = candidate.collection.numbered([candidate.n]).get(candidate.n)
        if entry is None or entry.id in unrelated:
            continue
        overlap, cosine = term_overlap(text, entry.description), 0.0
        if candidate.similarity is not None and (embedder := workspace.embedder):
            cosine = min(embedder.scale.strength(candidate.similarity), 1)
        if overlap >= _SHARED_TERMS or cosine >= ALIKE:
            conflict = disagreement(record, entry.memory.to_dict())
            found.append(
                Similar(entry.id, entry.description, entry.store, round(max(overlap, cosine), 3), conflict)
            )
    return sorted(found, key=lambda each: -each.similarity)[:_MOST]
