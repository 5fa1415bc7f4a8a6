"""The tidy queue, as the Health view shows it."""

import re
from collections.abc import Iterable
from typing import Any

from projmem.anchors.freshness import Checker, Freshness
from projmem.browsing.masking import Mask
from projmem.curation.tidy import TidyItem
from projmem.model.text import masked
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace

# A word that was cut short could be part of an address or a key, which the mask would then miss.
_CUT_WORD = re.compile(r"(?<!\S)\S*…")


class CheckerWithCache(Checker):
    """Checks each memory once, for both its own page and the tidy queue."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, thorough=True)
        self._known: dict[Entry, Freshness] = {}

    def check(self, entries: Iterable[Entry]) -> list[Freshness]:
        entries = list(entries)
        if new := [entry for entry in entries if entry not in self._known]:
            self._known.update(zip(new, super().check(new), strict=True))
        return [self._known[entry] for entry in entries]


def shown_item(item: TidyItem, mask: Mask) -> dict[str, Any]:
    """A command that masking would alter is left out, because it would no longer do what it says."""
    texts = {"cause": item.cause, "detail": item.detail, "diff": item.diff}
    return {
        "kind": item.kind,
        "needs": item.needs,
        "doubt": item.doubt,
        **masked(texts, lambda text: mask(_CUT_WORD.sub("…", text))),
        "choices": [
            {"when": each.when, "command": each.command}
            for each in item.choices
            if mask(each.command) == each.command
        ],
    }
