"""A sentence model on onnxruntime, from the Hugging Face cache or a folder."""

import os
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from projmem.embedding.base import EmbeddingError, with_prefix

if TYPE_CHECKING:
    from projmem.embedding.base import Vectors

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"
_WINDOW = 256
_PROBE_SECONDS = 10
_REMEDY = (
    "Run `projmem index` once online, set embedding.model to a folder, or set embedding.provider to none."
)


def _cached_snapshot(model: str) -> Path | None:
    """Reads the hub cache's documented layout, since importing its client costs more than a search."""
    env = os.environ
    home = env.get("HF_HOME") or os.path.join(env.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    hub = env.get("HF_HUB_CACHE") or env.get("HUGGINGFACE_HUB_CACHE") or os.path.join(home, "hub")
    folder = Path(hub).expanduser() / f"models--{model.replace('/', '--')}"
    try:
        return folder / "snapshots" / (folder / "refs" / "main").read_text("ascii").strip()
    except (OSError, ValueError):
        return None


class LocalEmbedder:
    def __init__(self, options: dict[str, Any], root: Path, *, download: bool) -> None:
        self._options = options
        self._model: str = options.get("model", DEFAULT_MODEL)
        self._folder = root / Path(self._model).expanduser()
        self._names = (options["file"],) if "file" in options else _MODEL_FILES
        self._download = download
        self._loading = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None

    def _files_in(self, folder: Path | None) -> tuple[Path, Path] | None:
        if folder and (folder / _TOKENIZER_FILE).is_file():
            for name in self._names:
                if (folder / name).is_file():
                    return folder, folder / name
        return None

    @cached_property
    def _files(self) -> tuple[Path, Path]:
        if self._folder.is_dir():
            found, cause = self._files_in(self._folder), f"lacks {_TOKENIZER_FILE} or an ONNX file"
        else:
            found, cause = self._files_in(_cached_snapshot(self._model)), "is not downloaded yet"
            if not found and self._download:
                found, cause = self._files_in(self._fetch()), "has no ONNX file"
        if not found:
            raise EmbeddingError(f"The embedding model {self._model} {cause}.", _REMEDY)
        return found

    def _fetch(self) -> Path:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
        from huggingface_hub.errors import EntryNotFoundError

        try:
            # A download retries for 23 s when offline, and every search would wait for that.
            get_hf_file_metadata(hf_hub_url(self._model, _TOKENIZER_FILE), timeout=_PROBE_SECONDS)
            folder = Path(hf_hub_download(self._model, _TOKENIZER_FILE)).parent
            for name in self._names:
                try:
                    hf_hub_download(self._model, name)
                    break
                except EntryNotFoundError:
                    continue
        except Exception as error:  # the client raises its HTTP library's errors as well as its own
            raise EmbeddingError(
                f"The embedding model {self._model} could not be downloaded ({type(error).__name__}).",
                _REMEDY,
            ) from error
        return folder

    @cached_property
    def identity(self) -> str:
        folder, weights = self._files
        status = weights.stat()
        revision = f"{status.st_size}-{status.st_mtime_ns}" if folder == self._folder else folder.name
        prefix = self._options.get("document_prefix", "")
        return f"{self._model}/{weights.relative_to(folder).as_posix()}@{revision} {prefix}".strip()

    def _load(self) -> tuple[Any, Any]:
        with self._loading:
            if self._loaded is None:
                folder, weights = self._files
                os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
                import onnxruntime
                from tokenizers import Tokenizer

                onnxruntime.disable_telemetry_events()
                tokenizer: Any = Tokenizer.from_file(str(folder / _TOKENIZER_FILE))
                tokenizer.padding = tokenizer.truncation = None
                settings = onnxruntime.SessionOptions()
                settings.log_severity_level = 3
                settings.intra_op_num_threads = 1  # texts run side by side instead
                session = onnxruntime.InferenceSession(weights, settings, providers=["CPUExecutionProvider"])
                self._loaded = tokenizer.compile(), session
            return self._loaded

    def embed(self, texts: Sequence[str], *, query: bool = False) -> "Vectors":
        """One text a call: a quantised model's output depends on the rest of its batch."""
        import numpy as np

        texts = with_prefix(texts, self._options, query=query)
        if len(texts) < 8:
            return np.stack([self._embed_one(text) for text in texts])
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            return np.stack(list(pool.map(self._embed_one, texts)))

    def _run(self, text: str) -> "tuple[list[int], Vectors]":
        """The text's tokens, and a vector for each. A model that pools for itself gives one vector."""
        import numpy as np

        tokenizer, session = self._load()
        tokens = list(tokenizer.encode(text[: _WINDOW * 12]).ids)
        if len(tokens) > _WINDOW:
            tokens = tokens[: _WINDOW - 1] + tokens[-1:]
        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs = session.run(None, {wanted.name: inputs[wanted.name] for wanted in session.get_inputs()})
        return tokens, np.atleast_2d(outputs[0][0])

    def _embed_one(self, text: str) -> "Vectors":
        vector: Vectors = self._run(text)[1].mean(axis=0)
        return vector

    def embed_words(self, query: str) -> "tuple[list[str], Vectors]":
        """Each token's vector with the word that it is a piece of, for weighting words by their rarity."""
        tokens, vectors = self._run(with_prefix([query], self._options, query=True)[0])
        if len(vectors) != len(tokens):
            return [""], vectors
        return _words_of([self._load()[0].id_to_token(token) or "" for token in tokens]), vectors


def _words_of(pieces: list[str]) -> list[str]:
    """WordPiece marks a word's later pieces with ##; SentencePiece and BPE mark its first with ▁ or Ġ."""
    marks_starts = any(piece.startswith(("▁", "Ġ")) for piece in pieces)
    groups: list[list[str]] = []
    for piece in pieces:
        letters = piece.removeprefix("##").lstrip("▁Ġ")
        continues = letters == piece if marks_starts else piece.startswith("##")
        if not (continues and letters.isalnum() and groups and groups[-1][-1]):
            groups.append([])
        groups[-1].append(letters if letters.isalnum() else "")
    return ["".join(group) for group in groups for _ in group]
