"""Machines that cannot run a local model, because onnxruntime has no build for them."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import NoReturn

from projmem.embedding.base import EmbeddingError

NO_RUNTIME = "NO_LOCAL_RUNTIME"
_NEEDED = ("onnxruntime", "tokenizers")


def missing_packages() -> list[str]:
    return [name for name in _NEEDED if find_spec(name) is None]


class UnavailableEmbedder:
    """Fails before anything is downloaded, so that every caller falls back to keywords and says why."""

    def __init__(self, missing: list[str]) -> None:
        self._missing = " and ".join(missing)

    def _refuse(self) -> NoReturn:
        raise EmbeddingError(
            f"Search by meaning needs {self._missing}, which this install lacks.",
            "Install it if your platform has a build, or set embedding.provider to openai. "
            "Setting it to none hides this note.",
            code=NO_RUNTIME,
        )

    @property
    def identity(self) -> str:
        self._refuse()

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NoReturn:
        self._refuse()
