"""Keeping a slow or stuck embedder from holding up an answer."""

import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from projmem.embedding.base import Embedder, EmbeddingError, embed_checked
from projmem.model.errors import ProjmemError

if TYPE_CHECKING:
    from projmem.embedding.base import Vectors

    WordVectors = tuple[list[str], Vectors]

T = TypeVar("T")


class _Call(threading.Thread, Generic[T]):
    """A daemon thread, because an executor's threads would keep the process from ending."""

    def __init__(self, work: Callable[[], T]) -> None:
        super().__init__(daemon=True)
        self._work = work
        self._outcome: list[T] = []
        self._error: BaseException | None = None
        self.start()

    def run(self) -> None:
        try:
            self._outcome.append(self._work())
        except BaseException as error:  # even sys.exit in a provider is only its failure
            self._error = error

    def result(self) -> T:
        if isinstance(self._error, ProjmemError):
            raise self._error
        if not self._outcome:
            raise EmbeddingError(f"The embedder failed: {self._error}.", "Run `projmem doctor`.")
        return self._outcome[0]


class DeadlineEmbedder:
    """Gives each call `seconds`. While an overdue call is still running, later ones fail at once."""

    def __init__(self, inner: Embedder, seconds: float | None) -> None:
        self.inner = inner
        self._seconds = seconds
        self._overdue: threading.Thread | None = None
        self._identity = ""

    def _start(self, work: Callable[[], T]) -> Callable[[], T]:
        """Returns a function that waits for the result."""
        call = None if self._overdue and self._overdue.is_alive() else _Call(work)

        def wait() -> T:
            if call and call is not self._overdue:
                call.join(self._seconds)
                if not call.is_alive():
                    return call.result()
                self._overdue = call
            raise EmbeddingError("The embedder has not answered yet.", "If this lasts, run `projmem doctor`.")

        return wait

    @property
    def identity(self) -> str:
        self._identity = self._identity or self._start(lambda: self.inner.identity)()
        return self._identity

    def embed(self, texts: Sequence[str], *, query: bool = False) -> "Vectors":
        return self._start(lambda: embed_checked(self.inner, texts, query=query))()

    def start_queries(self, queries: Sequence[str]) -> "Callable[[], list[WordVectors]]":
        """Embeds in the background, so that the keyword side can run meanwhile."""
        return self._start(lambda: list(map(self._embed_words, queries)))

    def _embed_words(self, query: str) -> "WordVectors":
        """Vectors that add up to the query's, each with its word. Most providers give one, with no word."""
        by_word: Callable[[str], WordVectors] | None = getattr(self.inner, "embed_words", None)
        return by_word(query) if by_word else ([""], embed_checked(self.inner, [query], query=True))
