"""Fingerprints of a Markdown file and of each of its sections, by which an import notices later edits.

One is `section1:PLACE.TEXT`, where PLACE hashes the headings above the text. Spacing, comments and
projmem's own blocks are not hashed. Any change to what is hashed needs a new method version.
"""

import hashlib
import unicodedata
from typing import NamedTuple

from projmem.model.markdown import front_matter, sections
from projmem.model.markup import without_comments
from projmem.model.own_output import without_own_blocks
from projmem.model.text import unix_lines

METHOD = "section1:"


class Fingerprints(NamedTuple):
    """`sections` has a list for each path of headings, since a file may repeat one."""

    whole: str
    sections: dict[tuple[str, ...], list[str]]

    def all(self) -> list[str]:
        return [self.whole, *(each for found in self.sections.values() for each in found)]


def _fingerprint(place: str, text: str) -> str:
    hashes = [hashlib.sha256(" ".join(x.split()).encode(errors="replace")).hexdigest() for x in (place, text)]
    return f"{METHOD}{hashes[0][:8]}.{hashes[1][:12]}"


def fingerprints_of(markdown: str) -> Fingerprints:
    text = unicodedata.normalize("NFC", without_own_blocks(unix_lines(markdown)))
    found: dict[tuple[str, ...], list[str]] = {}
    for section in sections(front_matter(text)[1], keep_empty=True):
        own_text = " ".join([*section.headings[-1:], section.text])
        found.setdefault(section.headings, []).append(_fingerprint(" > ".join(section.headings), own_text))
    return Fingerprints(_fingerprint("\0whole file", without_comments(text)), found)
