"""Fitting ranked memories into one fenced block, within a budget."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from projmem.anchors.freshness import OUTDATED, check
from projmem.context.wording import cost, describe, safe_line
from projmem.model.fence import CLOSING, OPENING, fenced
from projmem.model.text import counted
from projmem.search.hit import Hit
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace

_BATCH = 12
_SMALLEST_ENTRY = 14
_PLACES_LOST = 3.5


@dataclass(frozen=True)
class Context:
    """Text for an agent. `tokens` is its estimated cost, and `layers` splits that by layer."""

    text: str = ""
    tokens: int = 0
    ids: list[str] = field(default_factory=list)
    omitted: int = 0
    layers: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Section:
    """`unloaded` has the ids of matches that rank too low to have been read at all.

    In entries that come from a search, outdated memories rank lower already. In others they lose some places.
    """

    layer: str
    title: str
    entries: Sequence[Entry]
    tokens: float = math.inf
    tokens_each: float = 400
    most: float = math.inf
    unloaded: Sequence[str] = ()


def _footer(omitted: int) -> str:
    return f"{counted(omitted, 'more memory')} left out; search finds the rest."


class Block:
    """An entry is in whole or not at all. Those in `known` are skipped, and do not count as left out."""

    def __init__(self, workspace: Workspace, budget: int, known: Iterable[str] = ()) -> None:
        self._workspace = workspace
        self._budget = budget
        self._room = budget - sum(map(cost, (OPENING, CLOSING, _footer(999_999))))
        self._known = set(known)
        self._lines: list[str] = []
        self._ids: list[str] = []
        self._left_out: set[str] = set()
        self._spent: dict[str, float] = {}

    def _add(self, layer: str, text: str) -> None:
        self._lines.append(text)
        self._room -= cost(text)
        self._spent[layer] = self._spent.get(layer, 0) + cost(text)

    def add_identity(self, title: str, text: str) -> None:
        line = safe_line(f"{title}: {text}")
        if cost(line) <= self._room:
            self._add("identity", line)
        else:
            self._workspace.warn(f"The identity text ({title.lower()}) is over the budget and was left out.")

    def _with_freshness(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, str]]:
        """In batches, since checking reads the cited code and most entries are never reached."""
        for start in range(0, len(entries), _BATCH):
            batch = entries[start : start + _BATCH]
            states = [found.state for found in check(self._workspace, batch)]
            places = [
                place + _PLACES_LOST * (state in OUTDATED and not isinstance(batch[place], Hit))
                for place, state in enumerate(states)
            ]
            yield from ((batch[at], states[at]) for at in sorted(range(len(batch)), key=places.__getitem__))

    def add(self, section: Section) -> None:
        entries = [entry for entry in section.entries if entry.id not in self._known]
        self._left_out.update((entry.id for entry in entries), section.unloaded)
        title = safe_line(section.title)
        room = min(self._room, section.tokens) - cost(title)
        texts: list[str] = []
        misses = 0
        for entry, freshness in self._with_freshness(entries):
            # Only the best entry sheds details to fit a tight budget; the others fit or stay out.
            text = describe(entry, freshness, min(section.tokens_each, math.inf if texts else room))
            if cost(text) <= room and entry.id not in self._known:
                texts.append(text)
                room -= cost(text)
                self._ids.append(entry.id)
                self._known.add(entry.id)
            else:
                misses += 1
            if len(texts) >= section.most or room < _SMALLEST_ENTRY or (texts and misses >= _BATCH):
                break
        if texts:
            self._add(section.layer, "\n".join([title, *texts]))

    def finish(self) -> Context:
        omitted = len(self._left_out - self._known)
        lines = [*self._lines, _footer(omitted)] if omitted else self._lines
        text = fenced("\n".join(lines)) if lines else ""
        if not text or cost(text) > self._budget:
            return Context(omitted=omitted)
        layers = {layer: round(spent) for layer, spent in self._spent.items()}
        return Context(text, math.ceil(cost(text)), self._ids, omitted, layers)
