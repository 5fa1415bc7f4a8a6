"""Turning the best candidates into hits."""

from collections.abc import Sequence

from projmem.search import ranking
from projmem.search.candidate import Candidate
from projmem.search.hit import Explanation, Hit
from projmem.workspace.workspace import Workspace


def to_hits(workspace: Workspace, ranked: Sequence[Candidate], limit: int) -> list[Hit]:
    keyword_ranks = ranking.ranks(ranked, lambda c: c.keyword)
    vector_ranks = ranking.ranks(ranked, lambda c: c.similarity)
    hits = []
    for candidate in ranked[: limit or None]:
        entry = candidate.collection.numbered([candidate.n]).get(candidate.n)
        if entry is None:
            continue
        if candidate.orphan:
            workspace.warn(f"{entry.id} is marked superseded, but its successor is not here, so it is shown.")
        explanation = _explain(candidate, keyword_ranks.get(candidate), vector_ranks.get(candidate))
        hits.append(Hit(**vars(entry), score=candidate.score, explanation=explanation))
    return hits


def _explain(candidate: Candidate, keyword_rank: int | None, vector_rank: int | None) -> Explanation:
    return Explanation(
        relevance=round(candidate.relevance, 4),
        keyword=round(candidate.keyword, 4),
        keyword_rank=keyword_rank,
        matched_terms=candidate.matched,
        coverage=round(candidate.coverage, 4),
        exact_identifier=candidate.exact,
        similarity=None if candidate.similarity is None else round(candidate.similarity, 4),
        vector_rank=vector_rank,
        nudges={name: round(factor, 4) for name, factor in candidate.nudges.items()},
    )
