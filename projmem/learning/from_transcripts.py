"""`projmem learn`: drafting lessons from past conversations."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from projmem.conversations.event import event_for
from projmem.conversations.transcript import Reply
from projmem.conversations.transcript_files import TranscriptReader, read_lines
from projmem.learning import inbox, usage
from projmem.learning.drafts import Draft
from projmem.learning.excerpts import Excerpts
from projmem.learning.finding_transcripts import Transcript, seconds_of, transcripts
from projmem.learning.observer import Observer, Success
from projmem.learning.recording import Recorder, new_observer
from projmem.learning.sighting import Sighting
from projmem.learning.state import FILE_OBSERVER, FILE_PLACE, is_enabled, learning_tables
from projmem.model.errors import ProjmemError
from projmem.model.results import Progress
from projmem.store.locations import short_hash
from projmem.workspace.workspace import Workspace

_LINES_A_TRANSACTION = 1000
_OPENING_BYTES = 4096


@dataclass(frozen=True)
class Learned:
    """`read` of the `transcripts` had something new. `drafts` are those that came or grew by it."""

    transcripts: int
    read: int
    other_files: int
    drafts: list[Draft]
    waiting: int


def _opening(path: Path, size: int) -> str:
    """Tells a file that has grown from one that was replaced."""
    with open(path, "rb") as file:
        return hashlib.sha256(file.read(min(size, _OPENING_BYTES))).hexdigest()[:16]


class _Reading:
    """One transcript, from where the last run stopped."""

    def __init__(self, workspace: Workspace, transcript: Transcript) -> None:
        self._workspace = workspace
        self._transcript = transcript
        self._name = short_hash(str(transcript.path))
        with learning_tables(workspace) as tables:
            place, left = (tables.progress(kind + self._name) for kind in (FILE_PLACE, FILE_OBSERVER))
        self.size = transcript.path.stat().st_size
        self.offset: int = place.get("offset", 0)
        if self.offset > self.size or place.get("opening") != _opening(transcript.path, self.offset):
            self.offset, place, left = 0, {}, {}
        self._reader = TranscriptReader(place.get("cwd"), place.get("conversation", ""), left.get("running"))
        self._states: dict[str, Any] = left.get("observers", {})
        self._observers: dict[str, Observer] = {}
        self._at = transcript.started

    def _observer(self, agent: str) -> Observer:
        if agent not in self._observers:
            state = self._states.get(agent, {})
            self._observers[agent] = new_observer(self._workspace, state, self._transcript.base)
        return self._observers[agent]

    def _findings(self, line: str, cited: list[str]) -> Iterator[tuple[list[Sighting | Success], float]]:
        for step in self._reader.read(line):
            # Each step is later than the one before, also where the client's clock is coarse.
            self._at = max(seconds_of(step.timestamp, 0), self._at + 0.001)
            if isinstance(step.item, Reply):
                cited += usage.cited_in(self._workspace, step.item.text)
            elif found := self._observer(step.agent).observe(event_for(step.item, step.agent)):
                # Only the start of an output is needed from here on, and a batch holds many.
                yield (
                    [f._replace(output=f.output[:4000]) if isinstance(f, Success) else f for f in found],
                    self._at,
                )

    def _save(self, findings: list[tuple[list[Sighting | Success], float]], conversation: str) -> None:
        reader, excerpts = self._reader, Excerpts(self._transcript.base)
        place = {"offset": self.offset, "opening": _opening(self._transcript.path, self.offset)}
        running = {key: excerpts.command(command) for key, command in reader.running().items()}
        states: dict[str, Any] = {
            agent: observer.state | {"outputs": []} for agent, observer in self._observers.items()
        }
        with learning_tables(self._workspace) as tables:
            recorder = Recorder(tables, conversation)
            for found, at in findings:
                recorder.record(found, at)
            tables.save_progress(
                FILE_PLACE + self._name, place | {"cwd": reader.cwd, "conversation": conversation}
            )
            tables.save_progress(
                FILE_OBSERVER + self._name, {"observers": self._states | states, "running": running}
            )

    def batches(self) -> Iterator[int]:
        """Reads on, and yields the offset after each batch. The state is saved with each."""
        lines = read_lines(self._transcript.path, self.offset)
        while True:
            findings, cited, count = [], list[str](), 0
            for count, (line, self.offset) in enumerate(islice(lines, _LINES_A_TRANSACTION), 1):  # noqa: B007
                findings += list(self._findings(line, cited))
            if not count:
                return
            conversation = self._reader.conversation or str(self._transcript.path)
            self._save(findings, conversation)
            usage.count(self._workspace, {"cited": cited}, conversation)
            yield self.offset


def learn(workspace: Workspace, paths: Sequence[Path], progress: Progress) -> Learned:
    if not is_enabled(workspace):
        raise ProjmemError(
            "Learning is switched off.",
            "Remove `learning.enabled: false` from config.yaml.",
            code="LEARNING_OFF",
        )
    found, others = transcripts(workspace, paths)
    before = set(map(repr, inbox.waiting(workspace)))
    total, done, read = sum(each.path.stat().st_size for each in found) >> 10, 0, 0
    for transcript in found:
        reading = _Reading(workspace, transcript)
        start = reading.offset
        for offset in reading.batches() if start < reading.size else ():
            progress("Reading KiB", min((done + offset) >> 10, total), total)
        done, read = done + reading.size, read + (reading.offset > start)
        progress("Reading KiB", min(done >> 10, total), total)
    waiting = inbox.waiting(workspace)
    return Learned(
        len(found), read, others, [each for each in waiting if repr(each) not in before], len(waiting)
    )
