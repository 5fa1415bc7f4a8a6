"""One file to import, read at most once and only as far as a format asks."""

import json
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from projmem.model.errors import InvalidInputError, ProjmemError, Warn
from projmem.model.jsontext import parse_json
from projmem.model.limits import IMPORT_BYTES
from projmem.model.markdown import front_matter
from projmem.model.text import decode
from projmem.store.files import read_limited
from projmem.transfer.fields import Fields, own_words

MARKDOWN = (".md", ".markdown", ".mdx")
JSON = (".json", ".jsonl", ".ndjson")
_SAMPLE = 200


class Document:
    def __init__(self, path: Path, shown: str, root: Path, warn: Warn, *, named: bool) -> None:
        self.path = path
        self.shown = shown
        self.root = root
        self.warn = warn
        # The user named this very file, so weaker signs of a format are enough.
        self.named = named
        self.name = path.name.lower()
        self.suffix = path.suffix.lower()
        self.folders = [part.lower() for part in path.parts[:-1]]

    def is_under(self, *folders: str) -> bool:
        return f"/{'/'.join(folders)}/" in f"/{'/'.join(self.folders)}/"

    @cached_property
    def text(self) -> str:
        return decode(read_limited(self.path, IMPORT_BYTES))

    @cached_property
    def _page(self) -> tuple[dict[str, Any], str, int]:
        return front_matter(own_words(self.text))

    @cached_property
    def header(self) -> Fields:
        return Fields(self._page[0])

    @property
    def body(self) -> str:
        return self._page[1]

    @cached_property
    def may_be_json(self) -> bool:
        if self.suffix in JSON:
            return True
        is_prose = self.suffix in (*MARKDOWN, ".mdc")
        return self.named and not is_prose and self.text.lstrip().startswith(("{", "["))

    @cached_property
    def json_or_error(self) -> Any:
        if not self.may_be_json:
            return None
        text = self.text
        try:
            return parse_json(text)
        except ProjmemError as error:
            # Half an emoji in one entry fails that entry later, and spares the rest.
            return json.loads(text) if error.code == "BAD_ENCODING" else error

    @property
    def json(self) -> Any:
        if isinstance(self.json_or_error, ProjmemError):
            raise self.json_or_error
        return self.json_or_error

    def listed(self, key: str) -> list[Any] | None:
        """The entries of a bare JSON list, or of the list under `key`."""
        value = self.json_or_error
        if isinstance(value, dict):
            value = next((item for name, item in value.items() if name.strip().lower() == key), None)
        return value if isinstance(value, list) else None

    def lines(self) -> Iterator[tuple[str, str]]:
        """The place and text of each JSONL line but blanks and comments, or of each item of a JSON list."""
        if self.text.lstrip().startswith("[") and isinstance(self.json_or_error, list):
            yield from ((place, json.dumps(entry)) for place, entry in self.entries("entries"))
            return
        for number, line in enumerate(self.text.split("\n"), 1):
            if (entry := line.lstrip("\ufeff").strip()) and not entry.startswith("#"):
                yield f"{self.shown}:{number}", entry

    @cached_property
    def first_lines(self) -> list[Fields]:
        found = []
        for _, line in islice(self.lines(), _SAMPLE) if self.may_be_json else ():
            try:
                found.append(parse_line(line))
            except ProjmemError:
                continue
        return found

    def entries(self, key: str) -> list[tuple[str, Any]]:
        """What `listed` finds, each with its place."""
        entries = self.listed(key) if self.json is not None else None
        if entries is None:
            raise InvalidInputError(f"It holds no list of {key}.", "Export the file again.")
        return [(f"{self.shown}, entry {number}", entry) for number, entry in enumerate(entries, 1)]


def parse_line(line: str) -> Fields:
    try:
        return Fields(parse_json(line))
    except ProjmemError as error:
        # The entry's place already gives the line, and counts from the top of the file.
        raise InvalidInputError(error.message.replace("line 1, ", ""), error.hint, code=error.code) from None


def first_objects(entries: list[Any] | None) -> list[Fields]:
    return [Fields(entry) for entry in (entries or [])[:_SAMPLE] if isinstance(entry, dict)]
