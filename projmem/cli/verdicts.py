"""The result of `verify` as lines for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from click import style

from projmem.anchors.freshness import AnchorState, outdates_authors_citation
from projmem.cli.render import dim, mark, memory_id
from projmem.model.text import counted, one_line, printable

if TYPE_CHECKING:
    from projmem.curation.verify import Verdict

_MOST_LINES = 60
_MOST_CITATIONS = 3
_WIDTH = 160
_DIFF_COLORS = {"+": "green", "-": "red"}


def _citation_lines(anchor: AnchorState, diff: str | None) -> Iterator[str]:
    lines = "lines {}-{}".format(*anchor.lines) if anchor.lines else ""
    commit = anchor.commit and f"commit {anchor.commit[:10]}"
    notes = ", ".join(filter(None, (lines, commit, "inferred" if anchor.inferred else "")))
    yield f"  {one_line(str(anchor))}  {dim(notes)}".rstrip()
    for line in diff.split("\n") if diff else ():
        yield "    " + style(printable(line[:200].replace("\t", "  ")), fg=_DIFF_COLORS.get(line[:1]))


def _verdict_lines(verdict: "Verdict", *, in_full: bool) -> Iterator[str]:
    """In short, only the citation that casts the most doubt has a diff, and only if the doubt is high."""
    doubt = [f"{verdict.doubt} doubt"] if verdict.doubt else []
    yield " ".join([memory_id(verdict.id), *map(mark, [verdict.freshness, *doubt, *verdict.actions])])
    yield f"  {one_line(verdict.description, 2000 if in_full else _WIDTH)}"
    # For code that is simply gone, the citation's own line says so.
    reason = None if str(verdict.reason).endswith("is gone") else verdict.reason
    for note in filter(None, (verdict.source_change, reason)):
        yield f"  {style(one_line(str(note)), bold=True)}"
    cited = [each for each in verdict.anchors if each.state != "fresh" or verdict.actions]
    if in_full:
        yield from (line for each in cited for line in _citation_lines(each, each.diff))
        return
    cited.sort(key=lambda each: (each.reason != verdict.reason, each.doubt != "high"))
    for place, each in enumerate(cited[:_MOST_CITATIONS]):
        has_diff = place == 0 and each.doubt == "high" and each.state == "changed"
        yield from _citation_lines(each, each.excerpt if has_diff else None)
    if len(cited) > _MOST_CITATIONS:
        yield f"  {dim(f'and {len(cited) - _MOST_CITATIONS:,} more')}"


def _weight(verdict: "Verdict") -> tuple[bool, ...]:
    is_authors = outdates_authors_citation(verdict.anchors)
    return "confirmed" in verdict.actions, verdict.doubt == "high", is_authors


def _summary(verdicts: Sequence["Verdict"]) -> Iterator[str]:
    counts = Counter(verdict.freshness for verdict in verdicts)
    doubts = Counter(verdict.doubt for verdict in verdicts)
    states = ", ".join(f"{count:,} {state}" for state, count in counts.most_common())
    yield f"{counted(len(verdicts), 'memory')}{': ' if states else ''}{states}."
    if levels := [f"{level} for {doubts[level]:,}" for level in ("high", "low") if doubts[level]]:
        yield f"Doubt is {' and '.join(levels)}."
    if guessed := sum(any(each.is_guess for each in verdict.anchors) for verdict in verdicts):
        yield f"For {guessed:,} it is a guess, since git lacks the earlier code, as a shallow clone does."
    if edited := sum(bool(verdict.source_change) for verdict in verdicts):
        yield f"{counted(edited, 'imported memory')} with a source that has changed."
    for action, count in Counter(action for verdict in verdicts for action in verdict.actions).items():
        yield f"{action.replace('_', ' ').capitalize()}: {counted(count, 'memory')}."
    if any(each.state == "moved" for verdict in verdicts for each in verdict.anchors):
        yield "To cite moved code where it is now: projmem verify --fix"
    if counts["changed"]:
        yield "If a changed one still holds: projmem verify --confirm ID"
    if counts["missing"]:
        yield "For the command that settles each missing one: projmem tidy"


def verify_lines(
    verdicts: Sequence["Verdict"], *, everything: bool, in_full: bool, strict: bool
) -> Iterator[str]:
    """The weightiest memories that fit a screen or two. Whatever fails a strict run is always listed."""
    notable = [
        each
        for each in verdicts
        if each.actions or each.source_change or each.freshness not in ("fresh", "unanchored")
    ]
    room, left_out = _MOST_LINES, 0
    for verdict in sorted(notable, key=_weight, reverse=True):
        is_due = everything or in_full or (strict and outdates_authors_citation(verdict.anchors))
        is_minor = verdict.doubt == "low" and not (verdict.actions or verdict.source_change)
        if is_due or (room > 0 and not is_minor):
            lines = list(_verdict_lines(verdict, in_full=in_full))
            room -= len(lines)
            yield from lines
        else:
            left_out += 1
    yield from _summary(verdicts)
    if left_out:
        yield f"To see {left_out:,} more: projmem verify --all"
