"""The vector side of a search."""

from collections.abc import Sequence

from projmem.embedding.base import Embedder
from projmem.index.passages import query_passage
from projmem.index.vectors import embed_passages
from projmem.model.text import counted
from projmem.search.candidate import Candidate
from projmem.search.filters import Where
from projmem.workspace.collection import Collection


class VectorQuery:
    def __init__(self, text: str, embedder: Embedder, backlog: int) -> None:
        self._embedder = embedder
        self._model = embedder.identity
        self._vector = embed_passages(embedder, [query_passage(text)], query=True)[0]
        self._backlog = backlog

    def propose(self, collection: Collection, where: Where, count: int, likely: Sequence[int]) -> list[int]:
        """Embeds a bounded share of what is missing first, starting with the `likely` entries."""
        index = collection.vectors(self._model)
        index.sidecar.reload()
        if index.sidecar.dimension not in (0, len(self._vector)):
            index.sidecar.discard()  # the endpoint serves another model under the old name
        if missing := index.missing():
            keys = list(dict.fromkeys([*index.missing_for(likely), *missing[: self._backlog]]))
            self._backlog -= index.fill(self._embedder, keys[: self._backlog])
        if lacking := index.entries_lacking():
            collection.warn(
                f"Vectors are missing for {counted(lacking, 'entry')} in {collection.name}, which only "
                "keywords can find. Run `projmem index --cache-only`."
            )
        return index.nearest(self._vector, count, *where)

    def score(self, collection: Collection, candidates: Sequence[Candidate]) -> None:
        by_number = {candidate.n: candidate for candidate in candidates}
        owners, vectors = collection.vectors(self._model).of_entries(list(by_number))
        if owners:
            for n, cosine in zip(owners, (vectors * self._vector).sum(axis=1).tolist(), strict=True):
                best = by_number[n].similarity
                by_number[n].similarity = cosine if best is None else max(best, cosine)
