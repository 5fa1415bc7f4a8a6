"""learn and inbox."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from projmem.cli.app import App, examples, with_app
from projmem.cli.options import field_options, given_fields, scope_option
from projmem.cli.render import dim, memory_id
from projmem.cli.stdin import text_or_payload
from projmem.model.text import counted, one_line

if TYPE_CHECKING:
    from projmem.learning.drafts import Draft

_MOST_SHOWN = 5
_NEXT = (
    "Keep one with `projmem inbox accept ID`, reworded by --content; drop one with `projmem inbox reject ID`."
)


def _lines(drafts: "Sequence[Draft]") -> Iterator[str]:
    for draft in drafts:
        about = f"{draft.kind} · {counted(draft.conversations, 'conversation')}"
        yield f"{memory_id(draft.id)}  {dim(about)}"
        yield f"  {one_line(draft.description)}"
        evidence = {"failed": draft.failed, "edited": ", ".join(draft.symbols or draft.files)}
        yield from (f"  {dim(f'{name}: {one_line(text, 200)}')}" for name, text in evidence.items() if text)


@click.command(epilog=examples("learn", "learn ~/exported-sessions"))
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@with_app
def learn(app: App, paths: tuple[str, ...]) -> None:
    """Draft lessons from this project's past Claude Code and Codex conversations, or from those under PATH.

    Drafts are private until you accept them. A second run reads only what is new.
    """
    with app.progress() as progress:
        learned = app.memory.learn(paths, progress=progress)
    summary = (
        f"Read {learned.read:,} of {counted(learned.transcripts, 'transcript')}; "
        f"{counted(len(learned.drafts), 'draft')} new or grown, {learned.waiting:,} in the inbox."
    )
    app.finish(learned, [*_lines(learned.drafts[:_MOST_SHOWN]), summary])
    if learned.other_files:
        app.note(f"Skipped {counted(learned.other_files, 'file')} with no Claude Code or Codex conversation.")
    if learned.waiting:
        app.note("`projmem inbox` lists them.")
    elif not (learned.transcripts or paths):
        app.note("No conversation was started in this folder. Name a folder of transcripts as PATH.")


@click.group(
    invoke_without_command=True, epilog=examples("inbox", "inbox accept 3f9a1c2e", "inbox reject 3f9a1c2e")
)
@with_app
def inbox(app: App) -> None:
    """List the lessons that were noticed in conversations, the most valuable first."""
    if click.get_current_context().invoked_subcommand is None:
        drafts = app.memory.inbox.list()
        app.finish(drafts, _lines(drafts))
        app.note(_NEXT if drafts else "No drafts wait. `projmem learn` reads past conversations.")


@inbox.command(
    epilog=examples('inbox accept 3f9a1c2e --content "gh pr diff has no --stat; use --name-only." --block')
)
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option("--content", metavar="TEXT", help="The lesson in your own words.")
@click.option("--status", metavar="STATUS", help="active, stale, superseded or wrong.")
@click.option("--replace", is_flag=True, help="Overwrite the draft's lists instead of adding to them.")
@field_options
@scope_option("Where to keep it; project by default.", "project")
@with_app
def accept(app: App, ids: tuple[str, ...], from_stdin: bool, no_embed: bool, **options: Any) -> None:
    """Make drafts memories. They keep their trigger, command and files, and take the flags of `update`."""
    patch = text_or_payload((), from_stdin=from_stdin)
    saved = app.memory.inbox.accept(ids, patch, embed=not no_embed, **given_fields(app, options))
    app.finish(saved, [f"Saved {memory_id(each.id)}\n  {one_line(str(each.path))}" for each in saved])


@inbox.command(epilog=examples("inbox reject 3f9a1c2e"))
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@with_app
def reject(app: App, ids: tuple[str, ...]) -> None:
    """Drop drafts, and never offer them again."""
    drafts = app.memory.inbox.reject(ids)
    app.finish(drafts, [f"Rejected {memory_id(draft.id)}" for draft in drafts])
