"""What a rule reads and what it returns."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    kind: str
    start: int
    end: int


class Text:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lowered = text.lower()

    def has(self, *cues: str) -> bool:
        return any(map(self.lowered.__contains__, cues))

    def matches(self, pattern: str, *cues: str) -> Iterable[re.Match[str]]:
        """The pattern is compiled only if the text holds a cue, so a plain note pays for none."""
        return re.finditer(pattern, self.text) if self.has(*cues) else ()
