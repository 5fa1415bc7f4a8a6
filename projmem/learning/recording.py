"""Adding what an observer saw to the drafts."""

import re
from collections.abc import Iterable
from functools import cached_property, partial

from projmem.index.learning_tables import DraftRow, LearningTables
from projmem.learning.edited_symbols import edited_symbols
from projmem.learning.observer import Observer, Success
from projmem.learning.sighting import Sighting
from projmem.learning.wrong_commands import head, main_calls, repeats
from projmem.model.patterns import lazy_pattern
from projmem.store.locations import short_hash
from projmem.workspace.workspace import Workspace

_PIECE = lazy_pattern(r"""<name>|`[^`]*`|"[^"]*"|[\w./*-]+|.""")
_FEWEST_TRIGGER_WORDS = 3
_MOST_EDITS = 8


def _shared_wording(first: str, second: str) -> str:
    """One error's line with what differs between two occurrences as `<name>`, which triggers ignore."""
    from difflib import SequenceMatcher

    ours, theirs = _PIECE.findall(first), _PIECE.findall(second)
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    pieces = ("".join(ours[i:j]) if tag == "equal" else "<name>" for tag, i, j, _, _ in matcher.get_opcodes())
    shared = re.sub(r"<name>(?:\W*<name>)+", "<name>", "".join(pieces))
    return shared if len(re.findall(r"\b(?!name>)\w{3,}", shared)) >= _FEWEST_TRIGGER_WORDS else first


def _merged(old: Sighting, new: Sighting) -> Sighting:
    if new.kind == "rule":
        return new if new.needs <= old.needs else old
    if new.kind == "error":
        files, symbols = (
            tuple(dict.fromkeys(a + b))[:_MOST_EDITS] for a, b in zip(new[-2:], old[-2:], strict=True)
        )
        return old._replace(
            trigger=_shared_wording(old.trigger or old.text, new.text), files=files, symbols=symbols
        )
    # A failure is more use beside its correction, and the shortest such pair is the clearest.
    is_clearer = new.worked and (
        not old.worked or len(new.failed + new.worked) < len(old.failed + old.worked)
    )
    return new if is_clearer else old


def evidence_of(row: DraftRow) -> Sighting:
    return Sighting.from_json(row.evidence)


class Recorder:
    """Serves one transaction."""

    def __init__(self, tables: LearningTables, conversation: str) -> None:
        self._tables = tables
        self._conversation = short_hash(conversation)

    @cached_property
    def _wrong_commands(self) -> dict[str, Sighting]:
        return {row.id: evidence_of(row) for row in self._tables.drafts("command") if row.evidence}

    def _same_rule(self, key: str) -> DraftRow | None:
        from projmem.learning.rule_keys import likeness

        best = max(self._tables.drafts("rule"), key=lambda row: likeness(key, row.key), default=None)
        return best if best and likeness(key, best.key) else None

    def _add(self, sighting: Sighting, at: float) -> None:
        draft_id = f"draft-{short_hash(f'{sighting.kind} {sighting.key}')[:8]}"
        row = self._same_rule(sighting.key) if sighting.kind == "rule" else self._tables.draft(draft_id)
        if row and row.state == "closed":
            return
        if sighting.pattern and self._tables.has_worked(short_hash(sighting.pattern)):
            sighting = sighting._replace(needs=2)  # one failure of a command that has worked may be chance
        if row:
            draft_id, sighting = row.id, _merged(evidence_of(row), sighting)
        self._tables.save_draft(draft_id, sighting.kind, sighting.key, sighting._asdict())
        self._tables.add_sighting(draft_id, self._conversation, seen=at)
        if sighting.kind == "command":
            self._wrong_commands[draft_id] = sighting

    def record(self, findings: Iterable[Sighting | Success], at: float) -> None:
        for finding in findings:
            if isinstance(finding, Sighting):
                self._add(finding, at)
                continue
            heads = (" ".join(head(call)) for call in main_calls(finding.command))
            self._tables.add_working_commands(map(short_hash, heads))
            for draft_id, mistake in self._wrong_commands.items():
                if repeats(mistake, finding.command, finding.folder) and mistake.text not in finding.output:
                    self._tables.add_sighting(draft_id, self._conversation, worked=at)


def new_observer(workspace: Workspace, state: dict[str, object], base: str) -> Observer:
    return Observer(state, base, partial(edited_symbols, workspace))
