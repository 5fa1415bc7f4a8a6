"""The FAISS sidecar: one file for each model, with vectors keyed by their passage's content hash."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import faiss
import numpy as np

from projmem.index.passages import RECIPE
from projmem.index.vector_file import read_vectors, write_vectors
from projmem.model.jsontext import to_bytes
from projmem.store import files
from projmem.store.locations import short_hash

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from projmem.embedding.base import Vectors

    Keys = NDArray[np.int64]


class Sidecar:
    def __init__(self, folder: Path | None, cache_key: str, model: str) -> None:
        self.model = model
        name = f"vectors-{cache_key}-{short_hash(f'{RECIPE} {model}')}.faiss"
        self.path = folder / name if folder else None
        self.version = 0
        self._stamp: int | None = None
        self._adopt(None)

    def _adopt(self, index: Any) -> None:
        self._index = index
        keys = faiss.vector_to_array(index.id_map) if index else np.empty(0, np.int64)
        self._order = np.argsort(keys)
        self._sorted: Keys = keys[self._order]
        self.version += 1

    def __len__(self) -> int:
        return len(self._sorted)

    @property
    def dimension(self) -> int:
        return int(self._index.d) if self._index else 0

    def reload(self) -> None:
        """Take up another process's changes. A damaged file counts as empty."""
        if self.path is None:
            return
        try:
            with open(self.path, "rb") as file:
                stamp = files.stamp_of(os.fstat(file.fileno()))
                if stamp != self._stamp:
                    self._stamp = stamp
                    self._adopt(None)
                    self._adopt(read_vectors(file))
        except FileNotFoundError:
            if self._stamp is not None:
                self._stamp = None
                self._adopt(None)
        except OSError:
            return

    def _places(self, keys: "Keys") -> "NDArray[np.intp]":
        return np.minimum(np.searchsorted(self._sorted, keys), len(self) - 1)

    def holds(self, keys: "ArrayLike") -> "NDArray[np.bool_]":
        wanted = np.asarray(keys, np.int64)
        return self._sorted[self._places(wanted)] == wanted if len(self) else np.zeros(len(wanted), bool)

    def vectors(self, keys: "ArrayLike") -> "Vectors":
        """The vectors of keys that the sidecar holds."""
        positions = self._order[self._places(np.asarray(keys, np.int64))]
        found: Vectors = self._index.index.reconstruct_batch(positions)
        return found

    def nearest(self, query: "Vectors", count: int, among: Sequence[int] | None = None) -> list[int]:
        if not len(self):
            return []
        selector = None if among is None else faiss.IDSelectorBatch(np.asarray(among, np.int64))
        options = faiss.SearchParameters(sel=selector) if selector else None
        # One query gains nothing from threads, and theirs spin afterwards, slowing the model.
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)
        try:
            keys = self._index.search(query[None], min(count, len(self)), params=options)[1][0]
        finally:
            faiss.omp_set_num_threads(threads)
        return [key for key in keys.tolist() if key >= 0]

    def add(self, keys: Sequence[int], vectors: "Vectors") -> None:
        """The vectors stay usable in this process even if they cannot be saved."""
        if self.path is None:
            return self._extend(keys, vectors)
        with files.locked(self.path.with_suffix(".lock")):
            self.reload()
            self._extend(keys, vectors)
            return self._save()

    def _extend(self, keys: Sequence[int], vectors: "Vectors") -> None:
        if self.dimension != vectors.shape[1]:
            half = faiss.ScalarQuantizer.QT_fp16
            inner = faiss.IndexScalarQuantizer(vectors.shape[1], half, faiss.METRIC_INNER_PRODUCT)
            self._adopt(faiss.IndexIDMap(inner))
        fresh = ~self.holds(keys)
        self._index.add_with_ids(vectors[fresh], np.asarray(keys, np.int64)[fresh])
        self._adopt(self._index)

    def keep_only(self, keys: "ArrayLike") -> None:
        if self.path and self._index:
            with files.locked(self.path.with_suffix(".lock")):
                self.reload()
                self._index.remove_ids(np.setdiff1d(self._sorted, keys))
                self._adopt(self._index)
                self._save()

    def discard(self) -> None:
        if self.path:
            with suppress(OSError):
                self.path.unlink()
        self._adopt(None)

    def _save(self) -> None:
        assert self.path is not None
        with files.replacing(self.path) as file:
            write_vectors(self._index, file)
        self._stamp = files.stamp_of(self.path.stat())
        about = {"model": self.model, "dimension": self.dimension}
        files.write_atomically(self.path.with_suffix(".json"), to_bytes(about), sync=False)
