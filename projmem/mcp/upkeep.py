"""The tool for the tidy queue."""

from collections import Counter
from typing import Any

from projmem.anchors.anchor import cite
from projmem.api.project_memory import ProjectMemory
from projmem.curation.items import APPLY, DECISION, TidyItem
from projmem.mcp.arguments import coerced, field
from projmem.mcp.reading import filled
from projmem.mcp.tool import tool
from projmem.mcp.writing import MEMORY
from projmem.model.errors import InvalidInputError
from projmem.model.record import BODY_FIELDS, subject_files
from projmem.model.results import plain
from projmem.model.text import clip, masked

_MOST_LISTED = 5
_MOST_PATHS = 8
_LONGEST_TEXT = 1500


def _lesson(project: ProjectMemory, memory_id: str) -> dict[str, Any]:
    record = project.get(memory_id, scope="project").to_dict()
    shown = {key: record.get(key) for key in ("id", "description", "triggers", *BODY_FIELDS, "created_at")}
    anchors = [cite(anchor["path"], anchor.get("symbol")) for anchor in record.get("anchors", ())]
    shown["cites"] = list(dict.fromkeys([*anchors, *subject_files(record)]))[:_MOST_PATHS]
    return filled(masked(shown, lambda text: clip(text, _LONGEST_TEXT)))


def _shown(project: ProjectMemory, item: TidyItem) -> dict[str, Any]:
    other = _lesson(project, item.other_id) if item.other_id else None
    why = {"kind": item.kind, "cause": item.cause, "detail": item.detail, "diff": item.diff, "other": other}
    return _lesson(project, item.id) | filled(why)


@tool(
    "List the next memories that may be wrong, each with its diff, or answer for one.",
    {"destructiveHint": True},
    id=field("string", "The one to answer for."),
    answer=field("string", "confirm, reword, supersede, forget or both_hold."),
    memory=field("object", "To reword or supersede: the new fields."),
    other=field("string", "The id that supersedes it, or also holds."),
    apply=field("boolean", "Do the mechanical upkeep."),
    skip=field("integer", "Items to pass over."),
)
def tidy(
    project: ProjectMemory,
    id: str = "",
    answer: str = "",
    memory: dict[str, Any] | None = None,
    other: str | None = None,
    apply: bool = False,
    skip: int = 0,
) -> Any:
    if answer or memory or other:
        if not (id and answer) or apply:
            raise InvalidInputError(
                "An answer needs 'id' and 'answer', without 'apply'.", "Nothing was changed."
            )
        fields = coerced("memory", memory, MEMORY) if memory else None
        return filled(plain(project.settle(id, answer, memory=fields, other=other)))
    items = project.tidy(id or None, apply=apply)
    waiting = [item for item in items if item.needs == DECISION]
    counts = {
        "applied": dict(Counter(item.kind for item in items if item.settled)),
        "to_apply": sum(item.needs == APPLY and not item.settled for item in items) or None,
    }
    listed = [_shown(project, item) for item in waiting[max(skip, 0) :][:_MOST_LISTED]]
    return {"items": listed, "waiting": len(waiting)} | filled(counts)


TOOLS = (tidy,)
