"""A sentence model on onnxruntime, from the Hugging Face cache or a folder."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any

from projmem.embedding.base import EmbeddingError, with_prefix
from projmem.embedding.threads import side_by_side
from projmem.model.text import one_line
from projmem.store.gate import Gate
from projmem.store.settings import CONSENT_FILE, is_plain_name

if TYPE_CHECKING:
    from projmem.embedding.base import Vectors

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# Pinned, so that a change on the hub cannot change anyone's ranking or run an unseen model.
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"
_WINDOW = 256
_PROBE_SECONDS = 10
_REMEDY = (
    "Run `projmem index` once online, set embedding.model to a folder, or set embedding.provider to none."
)


def _cached_snapshots(model: str) -> list[Path]:
    """The pinned revision, then the one last downloaded as `main`.

    This reads the hub cache's documented layout, since importing its client costs more than a search.
    """
    env = os.environ
    home = env.get("HF_HOME") or os.path.join(env.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    hub = env.get("HF_HUB_CACHE") or env.get("HUGGINGFACE_HUB_CACHE") or os.path.join(home, "hub")
    folder = Path(hub).expanduser() / f"models--{'--'.join(PureWindowsPath(model).parts)}"
    revisions = [DEFAULT_REVISION] if model == DEFAULT_MODEL else []
    with suppress(OSError, ValueError):
        revisions.append((folder / "refs" / "main").read_text("ascii").strip())
    return [folder / "snapshots" / revision for revision in revisions]


class LocalEmbedder:
    def __init__(self, options: dict[str, Any], root: Path, *, download: bool) -> None:
        self._options = options
        self._model: str = options.get("model", DEFAULT_MODEL)
        self._root = root
        # A folder in a clone must not stand in for the default model by taking its name.
        is_default = self._model == DEFAULT_MODEL
        self._folder = None if is_default else root / os.path.expanduser(self._model.replace("\0", ""))
        self._consent_file = None if is_default and "file" not in options else options.get(CONSENT_FILE)
        self._names = (options["file"],) if "file" in options else _MODEL_FILES
        self._download = download
        self._loading = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None

    def _files_in(self, *folders: Path) -> tuple[Path, Path] | None:
        for folder in folders:
            for name in self._names:
                if os.path.isfile(folder / _TOKENIZER_FILE) and os.path.isfile(folder / name):
                    return folder, folder / name
        return None

    def _team_files(self) -> tuple[Path, Path]:
        """A repository may choose a model that git tracks or that is already downloaded, and no other."""
        if all(map(is_plain_name, self._names)):
            if self._folder and (found := self._files_in(self._folder)):
                if len(Gate.around(self._root).tracked([self._folder / _TOKENIZER_FILE, found[1]])) == 2:
                    return found
            elif found := self._files_in(*_cached_snapshots(self._model)):
                return found
        keys = "embedding.model and embedding.file" if "file" in self._options else "embedding.model"
        raise EmbeddingError(
            f"The team's settings choose the embedding model {one_line(self._model, 200)}, which is neither "
            "tracked by git nor downloaded yet.",
            f"If you trust it, set the same {keys} in {self._consent_file}. "
            f"To use the default, set embedding.model there to {DEFAULT_MODEL}.",
            code="CONSENT_REQUIRED",
        )

    @cached_property
    def _files(self) -> tuple[Path, Path]:
        if self._consent_file:
            return self._team_files()
        if self._folder and os.path.isdir(self._folder):
            found, cause = self._files_in(self._folder), f"lacks {_TOKENIZER_FILE} or an ONNX file"
        else:
            found, cause = self._files_in(*_cached_snapshots(self._model)), "is not downloaded yet"
            if not found and self._download:
                found, cause = self._files_in(self._fetch()), "has no ONNX file"
        if not found:
            raise EmbeddingError(f"The embedding model {self._model} {cause}.", _REMEDY)
        return found

    def _fetch(self) -> Path:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
        from huggingface_hub.errors import EntryNotFoundError

        revision = DEFAULT_REVISION if self._model == DEFAULT_MODEL else None
        try:
            # A download retries for 23 s when offline, and every search would wait for that.
            url = hf_hub_url(self._model, _TOKENIZER_FILE, revision=revision)
            get_hf_file_metadata(url, timeout=_PROBE_SECONDS)
            folder = Path(hf_hub_download(self._model, _TOKENIZER_FILE, revision=revision)).parent
            for name in self._names:
                try:
                    hf_hub_download(self._model, name, revision=revision)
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
        threads = 1 if len(texts) < 8 else min(os.cpu_count() or 1, 8)
        return np.stack(side_by_side(self._embed_one, texts, threads))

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
