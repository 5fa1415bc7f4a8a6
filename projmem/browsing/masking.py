"""Masking credentials, mail addresses and local folder paths in text that will be published."""

import os
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from projmem.model.personal import PATH_START, SHARED_ACCOUNTS, without_people
from projmem.model.secrets import redact
from projmem.model.text import printable

Mask = Callable[[str], str]


@lru_cache(maxsize=4096)  # keys, types and labels recur in every memory
def without_secrets(text: str) -> str:
    return printable(redact(text))


def public_mask(root: Path, top: Path) -> Mask:
    """A mask that also hides addresses and local folders. Each leaves a mark, so none passes for the text."""
    home = Path(os.path.expanduser("~"))
    names = {} if home.name in SHARED_ACCOUNTS else {home: "[home]"}
    names |= {top: "[repository]", root: "[project]"}
    short = {
        spelling: name
        for folder, name in names.items()
        for spelling in (str(folder), folder.as_posix())
        if folder.name
    }
    longest_first = "|".join(map(re.escape, sorted(short, key=len, reverse=True))) or "(?!)"
    folders = re.compile(rf"{PATH_START}({longest_first})(?![\w-])")

    def mask(text: str) -> str:
        text = without_secrets(text)
        if "/" in text or "\\" in text:
            text = folders.sub(lambda found: short[found[1]], text)
        return without_people(text)

    return mask


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def safe_tags(tags: list[str], description: str, mask: Mask) -> list[str]:
    """Tags are drawn from the description, so one may repeat a word that the mask hides there."""
    hidden = _words(description) - _words(mask(description))
    return [tag for tag in tags if tag.lower() not in hidden]
