"""One search, from the query to its hits."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from projmem.embedding.base import EmbeddingError
from projmem.index.catalog import IN_LIST
from projmem.model.errors import require_at_least, require_choice
from projmem.model.limits import QUERY_BYTES, require_size
from projmem.model.payload import listed
from projmem.model.text import CONTROLS
from projmem.search import ranking
from projmem.search.by_file import about_files, linked_to, numbers, selection
from projmem.search.candidate import COLUMNS, Candidate
from projmem.search.filters import Filters, Where, narrows
from projmem.search.hit import Hit
from projmem.search.hits import to_hits
from projmem.search.keyword import KeywordQuery
from projmem.workspace.collection import Collection
from projmem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from projmem.search.semantic import VectorQuery

_CANDIDATES = 50
_BEST_FIRST = "ORDER BY e.importance DESC, e.changed DESC, e.id LIMIT {}"


class Query(NamedTuple):
    text: str
    filters: Filters
    limit: int = 10
    mode: str = "hybrid"
    fusion: str = "weighted"
    current_file: str | None = None

    @property
    def depth(self) -> int:
        return min(max(_CANDIDATES, 2 * self.limit), 2**30) if self.limit else 2**30


def search(workspace: Workspace, query: Query, collections: Sequence[Collection] | None = None) -> list[Hit]:
    return to_hits(workspace, rank(workspace, query, collections), query.limit)


def rank(
    workspace: Workspace, query: Query, collections: Sequence[Collection] | None = None
) -> list[Candidate]:
    require_size("The query", len(query.text[: QUERY_BYTES + 1].encode(errors="replace")), QUERY_BYTES)
    require_at_least("The limit", query.limit, 0)
    require_choice("mode", query.mode, ranking.MODES)
    require_choice("fusion", query.fusion, ranking.FUSIONS)
    query = query._replace(text=CONTROLS.sub(" ", query.text).strip())
    if collections is None:
        collections = workspace.shelves(listed(query.filters.get("scope")))
    if not query.text:
        return _without_text(workspace, query, collections)
    keywords = KeywordQuery(query.text, collections)
    if query.mode != "keyword":
        try:
            if embedder := workspace.embedder:
                from projmem.search.semantic import VectorQuery

                vectors = VectorQuery(query.text, embedder, workspace.policy.backlog, keywords.rarity)
                return _ranked(workspace, query, collections, keywords, vectors)
            if query.mode == "vector":
                workspace.warn("The embedding provider is none, so this search used keywords.")
        except EmbeddingError as error:
            workspace.warn(f"This search used keywords only. {error}")
    return _ranked(workspace, query._replace(mode="keyword"), collections, keywords, None)


def _load(collection: Collection, entries: Sequence[int]) -> list[Candidate]:
    query = f"SELECT {COLUMNS} FROM entries JOIN bodies USING (n) WHERE n {IN_LIST} ORDER BY id"
    return [Candidate(collection, row) for row in collection.catalog.rows(query, [json.dumps(entries)])]


def _file_lifts(workspace: Workspace, query: Query, collection: Collection, where: Where) -> dict[int, float]:
    if not query.current_file:
        return {}
    best = _BEST_FIRST.format(4 * query.depth)
    about = numbers(collection, where & about_files(workspace, collection, [query.current_file]), best)
    linked = numbers(collection, where & linked_to(collection, about), best) if about else []
    return dict.fromkeys(linked, ranking.NEIGHBOR_LIFT) | dict.fromkeys(about, ranking.CURRENT_FILE_LIFT)


def _ranked(
    workspace: Workspace,
    query: Query,
    collections: Sequence[Collection],
    keywords: KeywordQuery,
    vectors: "VectorQuery | None",
) -> list[Candidate]:
    candidates = []
    for collection in collections:
        where = selection(workspace, collection, query.filters)
        by_words = keywords.propose(collection, where, query.depth)
        by_meaning = vectors.propose(collection, where, query.depth, by_words) if vectors else []
        lifts = _file_lifts(workspace, query, collection, where)
        found = _load(collection, [*by_words, *by_meaning, *lifts])
        for candidate in found:
            keywords.score(candidate)
            if keywords.is_literal and candidate.n in by_words:
                candidate.keyword = candidate.coverage = 1.0
            if candidate.n in lifts:
                candidate.nudges["current_file"] = lifts[candidate.n]
        if vectors:
            vectors.score(collection, found)
        candidates += found
    floor = 0.0
    if vectors:
        vectors.measure_crowding()
        floor = workspace.settings.get("search", "min_similarity", ranking.MIN_SIMILARITY)
    candidates = ranking.above_floor(candidates, query.mode, floor)
    ranking.fuse(candidates, query.mode, query.fusion)
    return _ordered(candidates)


def _without_text(workspace: Workspace, query: Query, collections: Sequence[Collection]) -> list[Candidate]:
    """With no words to rank by, the filters or the current file choose and the nudges order."""
    candidates = []
    for collection in collections:
        where = selection(workspace, collection, query.filters)
        lifts = _file_lifts(workspace, query, collection, where)
        chosen = numbers(collection, where, _BEST_FIRST.format(query.depth)) if narrows(query.filters) else []
        for candidate in _load(collection, [*lifts, *chosen]):
            candidate.relevance = 0.5
            if candidate.n in lifts:
                candidate.nudges["current_file"] = lifts[candidate.n]
            candidates.append(candidate)
    return _ordered(candidates)


def _best_first(candidate: Candidate) -> tuple[float, str]:
    return -round(candidate.score, 6), candidate.id


def _ordered(candidates: list[Candidate]) -> list[Candidate]:
    for candidate in candidates:
        ranking.nudge(candidate)
    return sorted(candidates, key=_best_first)
