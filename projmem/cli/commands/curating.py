"""Keeping memories true: ground, verify, consolidate and tidy."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click
from click import style

from projmem.anchors.freshness import outdates_authors_citation
from projmem.cli.app import App, examples, with_app
from projmem.cli.options import scope_option
from projmem.cli.render import dim, inferred_lines, mark, memory_id
from projmem.cli.verdicts import verify_lines
from projmem.model.options import Scope
from projmem.model.text import counted, one_line, printable

if TYPE_CHECKING:
    from projmem.curation.consolidate import Consolidation
    from projmem.curation.duplicates import Contradiction, SimilarPair
    from projmem.curation.ground import Grounding
    from projmem.curation.tidy import TidyItem

_MOST_PAIRS = 50
_SCOPE_HELP = "The scope to work on; project by default."


@click.command(epilog=examples("verify", "verify --fix --strict", "verify --confirm 3f9a1c2e"))
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--fix", is_flag=True, help="Rewrite the anchors and paths that have moved.")
@click.option("--confirm", "confirmed", multiple=True, metavar="ID", help="Record that a memory still holds.")
@click.option("--mark-stale", is_flag=True, help="Set changed and missing memories to stale.")
@click.option("--strict", is_flag=True, help="Exit 1 if code that an author cited is changed or missing.")
@click.option("--all", "everything", is_flag=True, help="List all with changed code, low doubt too.")
@scope_option(_SCOPE_HELP)
@with_app
def verify(
    app: App,
    ids: tuple[str, ...],
    fix: bool,
    confirmed: tuple[str, ...],
    mark_stale: bool,
    strict: bool,
    everything: bool,
    scope: Scope | None,
) -> None:
    """Compare memories with the code that they cite, and show what changed.

    With no ID it covers the whole store, and lists the first memories in high doubt: those where the change
    touches what they say. With IDs it shows whole diffs. --confirm alone reports on those memories only.
    """
    verdicts = {each.id: each for each in (app.memory.confirm(one, scope=scope) for one in confirmed)}
    if ids or fix or mark_stale or strict or not confirmed:
        with app.progress() as progress:
            found = app.memory.verify(ids, fix=fix, mark_stale=mark_stale, scope=scope, progress=progress)
        verdicts = {each.id: each for each in found} | verdicts
    result = list(verdicts.values())
    is_outdated = any(outdates_authors_citation(verdict.anchors) for verdict in result)
    lines = verify_lines(result, everything=everything, in_full=bool(ids), strict=strict)
    app.finish(result, lines, failed=strict and is_outdated)


def _ground_lines(found: Sequence["Grounding"], *, apply: bool) -> Iterator[str]:
    for each in found:
        state = mark(each.freshness) if each.freshness not in ("fresh", "unanchored") else ""
        yield f"{memory_id(each.id)} {state}".rstrip()
        yield f"  {one_line(each.description, 200)}"
        yield from inferred_lines(each.files, [anchor.cited for anchor in each.anchors], each.triggers)
        if each.gone:
            yield f"  {dim('gone since:')} {one_line(', '.join(each.gone), 1000)}"
    if not found:
        yield "Nothing to infer."
    elif apply:
        yield f"Grounded {counted(sum(each.applied for each in found), 'memory')}."
    else:
        yield f"Dry run: --apply grounds {counted(len(found), 'memory')}."


@click.command(epilog=examples("ground", "ground --apply", "ground 3f9a1c2e --apply"))
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--apply", is_flag=True, help="Save what is inferred; without it nothing is written.")
@scope_option(_SCOPE_HELP)
@with_app
def ground(app: App, ids: tuple[str, ...], apply: bool, scope: Scope | None) -> None:
    """Infer files, anchors and triggers from the text of stored memories.

    A memory is tied to the code as it was on the memory's date. What an author gave is left as it is.
    With no ID it covers the whole store.
    """
    with app.progress() as progress:
        found = app.memory.ground(ids, apply=apply, scope=scope, progress=progress)
    app.finish(found, _ground_lines(found, apply=apply))


def _pair_lines(pairs: Sequence[tuple[str, "Contradiction | SimilarPair"]]) -> Iterator[str]:
    for heading, pair in pairs[:_MOST_PAIRS]:
        yield style(one_line(heading, 200), fg="yellow")
        yield f"  {memory_id(pair.id)}  {one_line(pair.description, 200)}"
        yield f"  {memory_id(pair.other_id)}  {one_line(pair.other_description, 200)}"
    if (more := len(pairs) - _MOST_PAIRS) > 0:
        yield f"And {counted(more, 'more pair')}; --json lists them all."


def _consolidation_lines(found: "Consolidation") -> Iterator[str]:
    for group in found.groups:
        yield f"{memory_id(group.id)}  {one_line(group.description, 200)}"
        for each in group.duplicates:
            similarity = dim(f"{each.similarity:.2f}")
            yield f"  + {memory_id(each.id)} {similarity}  {one_line(each.description, 200)}"
    yield from _pair_lines(
        [(f"Possible contradiction ({pair.reason}), never merged:", pair) for pair in found.contradictions]
    )
    yield from _pair_lines(
        [(f"Similar, not merged (different {', '.join(pair.differs_in)}):", pair) for pair in found.similar]
    )
    if found.similar:
        yield f"{counted(len(found.similar), 'similar pair')} to look at."
        yield "  If one replaces the other: projmem update ID --supersedes OTHER"
        yield "  If both hold: projmem update ID --related OTHER"
    duplicates = counted(sum(len(group.duplicates) for group in found.groups), "duplicate")
    merging = f"{duplicates} into {counted(len(found.groups), 'memory')}"
    if not found.groups:
        yield "No duplicates to merge."
    else:
        yield f"Merged {merging}." if found.applied else f"Dry run: --apply merges {merging}."


@click.command(epilog=examples("consolidate", "consolidate --apply", "consolidate 3f9a1c2e --apply"))
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--apply", is_flag=True, help="Merge the groups; without it nothing is written.")
@click.option(
    "--threshold",
    type=float,
    metavar="X",
    help="List pairs this similar, 0.5 to 1; by default the model's own (0.88).",
)
@scope_option(_SCOPE_HELP, "project")
@with_app
def consolidate(app: App, ids: tuple[str, ...], apply: bool, threshold: float | None, scope: Scope) -> None:
    """Group duplicates, and list pairs that are similar or may contradict each other.

    Only memories that say the same thing in the same order are merged. One keeps every fact, tag and
    link, and supersedes the others. IDs limit it to the groups and pairs that hold them.
    """
    with app.progress() as progress:
        found = app.memory.consolidate(ids, apply=apply, threshold=threshold, scope=scope, progress=progress)
    app.finish(found, _consolidation_lines(found))


def _tidy_lines(items: Sequence["TidyItem"]) -> Iterator[str]:
    waiting = [item for item in items if not item.settled and item.kind != "session"]
    for item in waiting:
        yield f"{memory_id(item.id)} {mark(item.kind)}  {dim(item.author) if item.author else ''}".rstrip()
        yield f"  {one_line(item.description, 200)}"
        yield f"  {one_line(item.detail, 400)}"
        yield f"  {style(printable(item.command), bold=True)}"
    if archived := sum(item.settled and item.kind == "expired" for item in items):
        yield f"Archived {counted(archived, 'expired memory')}."
    if notes := [item for item in items if item.kind == "session"]:
        old = counted(len(notes), "old session note")
        yield f"Cleared {old}." if notes[0].settled else f"`{notes[0].command}` clears {old}."
    yield f"{counted(len(waiting), 'item')} to decide." if waiting else "Nothing needs a decision."


@click.command(epilog=examples("tidy", "tidy --apply"))
@click.option("--apply", is_flag=True, help="Archive expired memories and clear old session notes.")
@scope_option(_SCOPE_HELP, "project")
@with_app
def tidy(app: App, apply: bool, scope: Scope) -> None:
    """List what needs a person's decision, each with its last author and the command that settles it.

    That is changed or missing code, contradictions, duplicates, and expired or long-unconfirmed memories.
    """
    with app.progress() as progress:
        items = app.memory.tidy(apply=apply, scope=scope, progress=progress)
    app.finish(items, _tidy_lines(items))
