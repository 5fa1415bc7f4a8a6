"""The keyword side. FTS5 proposes entries; BM25 is computed here, so that all scopes share one scale."""

import json
import math
from collections import Counter
from collections.abc import Sequence

from projmem.index.catalog import IN_LIST
from projmem.index.tables import HEAD_WEIGHT
from projmem.index.terms import identifier_terms, terms
from projmem.model.jsontext import compact
from projmem.search.candidate import Candidate
from projmem.search.filters import Where
from projmem.workspace.collection import Collection

_K1 = 2.0
_B = 0.75
_LEAST_RARITY = 1.0
_MOST_TERMS = 400
_MOST_PROPOSING_TERMS = 40


class KeywordQuery:
    def __init__(self, text: str, collections: Sequence[Collection]) -> None:
        self._text = text
        self._counts = dict(list(Counter(terms(text, query=True)).items())[:_MOST_TERMS])
        self._identifiers = identifier_terms(text)
        self._frequency: Counter[str] = Counter()
        self._total = length = 0
        for collection in collections:
            catalog = collection.catalog
            entries, their_length = catalog.rows("SELECT entries, length FROM meta")[0]
            self._total += entries
            length += their_length
            query = f"SELECT term, doc FROM vocabulary WHERE term {IN_LIST}"
            self._frequency.update(dict(catalog.rows(query, [json.dumps(list(self._counts))])))
        self._mean_length = max(length / max(self._total, 1), 1)
        self._weights = {
            term: self._idf(term) * 3 * count / (count + 2) for term, count in self._counts.items()
        }

    def _idf(self, term: str) -> float:
        found_in = self._frequency[term]
        return math.log(1 + (self._total - found_in + 0.5) / (found_in + 0.5))

    def rarity(self, word: str) -> float:
        """The weight of one of the query's words in its vector. Stop words and punctuation keep a little."""
        known = [self._idf(term) for term in terms(word, query=True) if term in self._counts]
        return _LEAST_RARITY + max(known, default=0)

    @property
    def is_literal(self) -> bool:
        """A query of stop words or symbols alone has no terms, and is looked up as it stands."""
        return not self._counts

    def propose(self, collection: Collection, where: Where, count: int) -> list[int]:
        if self.is_literal:
            return collection.catalog.column(
                "SELECT n FROM entries e JOIN bodies USING (n) WHERE instr(lower(record), lower(?))"
                " AND EXISTS (SELECT 1 FROM json_tree(record) WHERE instr(lower(atom), lower(?))"
                " AND type = 'text'"
                " AND key NOT IN ('id', 'status', 'type', 'created_at', 'updated_at', 'fingerprint'))"
                f" AND {where.sql} ORDER BY e.id LIMIT ?",
                [compact(self._text)[1:-1], self._text, *where.parameters, count],
            )
        known = sorted(
            (term for term in self._counts if self._frequency[term]), key=lambda t: -self._weights[t]
        )
        if not known:
            return []
        return collection.catalog.column(
            f"SELECT e.n FROM fts CROSS JOIN entries e ON e.n = fts.rowid WHERE fts MATCH ? AND {where.sql} "
            f"ORDER BY bm25(fts, {HEAD_WEIGHT}, 1), e.id LIMIT ?",
            [" OR ".join(f'"{term}"' for term in known[:_MOST_PROPOSING_TERMS]), *where.parameters, count],
        )

    def score(self, candidate: Candidate) -> None:
        weights = self._weights
        found: Counter[str] = Counter(term for term in candidate.body if term in weights)
        for term in candidate.head:
            if term in weights:
                found[term] += HEAD_WEIGHT
        damping = _K1 * (1 - _B + _B * candidate.length / self._mean_length)
        candidate.matched = [term for term in weights if term in found]
        candidate.keyword = sum(
            weights[t] * found[t] * (_K1 + 1) / (found[t] + damping) for t in candidate.matched
        )
        candidate.coverage = sum(weights[term] for term in candidate.matched) / (sum(weights.values()) or 1)
        candidate.exact = not self._identifiers.isdisjoint(found)
