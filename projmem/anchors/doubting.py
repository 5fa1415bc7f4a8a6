"""Giving outdated citations their doubt, and on request the commit and the diff behind it."""

from dataclasses import replace
from typing import TYPE_CHECKING

from projmem.anchors.anchor import Anchor, source_text
from projmem.anchors.doubt import HIGH, Judgement, judge
from projmem.anchors.excerpt import excerpt_of
from projmem.anchors.files import WorkFiles
from projmem.anchors.history import Departure, History
from projmem.anchors.renamed import Renames
from projmem.model.record import Record, body_texts

if TYPE_CHECKING:
    from projmem.anchors.freshness import AnchorState


class Doubts:
    def __init__(self, files: WorkFiles, renames: Renames, history: History) -> None:
        self._files, self._renames, self._history = files, renames, history

    def _departure(self, anchor: Anchor, state: "AnchorState") -> Departure | None:
        now = state.moved_to or state.path
        paths = dict.fromkeys((now, state.path, *self._renames.earlier_names([now])))
        return next(filter(None, (self._history.departure(anchor, path) for path in paths)), None)

    def _judgement(self, record: Record, anchor: Anchor | None, state: "AnchorState") -> Judgement:
        name = state.symbol or state.path
        if not (anchor and state.lines):
            return Judgement(HIGH, f"`{name}` is gone", [])
        lines = source_text(self._files.read(state.moved_to or state.path) or b"").split("\n")
        before = self._departure(anchor, state)
        lesson = "\n".join([record["description"], *body_texts(record)])
        new = "\n".join(lines[state.lines[0] - 1 : state.lines[1]])
        return judge(lesson, name, "\n".join(before.lines) if before else None, new)

    def judged(self, record: Record, anchor: Anchor | None, state: "AnchorState") -> "AnchorState":
        found = self._judgement(record, anchor, state)
        return replace(state, doubt=found.doubt, reason=found.reason)

    def explained(self, record: Record, anchor: Anchor, state: "AnchorState") -> "AnchorState":
        if not (before := self._departure(anchor, state)):
            return state
        diff = before.diff(self._files.read(state.moved_to or state.path), state.lines)
        excerpt = excerpt_of(diff.split("\n"), self._judgement(record, anchor, state).terms)
        return replace(state, commit=before.edit.commit, diff=diff, excerpt=excerpt)
