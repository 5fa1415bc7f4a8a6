"""The tools that write."""

from typing import Any

from projmem.api.project_memory import ProjectMemory
from projmem.mcp.arguments import coerced, field
from projmem.mcp.freshness import with_freshness
from projmem.mcp.tool import ID, tool
from projmem.model.errors import InvalidInputError
from projmem.model.options import Scope
from projmem.model.record import cited_paths
from projmem.model.results import plain

_ADDS = {"destructiveHint": False}
_DESTROYS = {"destructiveHint": True}
_FIELDS = {
    "description": field("string", "The lesson and its cause, in one sentence."),
    "type": field("string", "fix, correction, decision, procedure, preference, fact or note."),
    "triggers": field("array", "Symptoms as they would be seen, such as error text."),
    "remembered_facts": field("array", "Supporting facts."),
    "solution_pattern": field("array", "Steps that work."),
    "pitfalls": field("array", "Traps to avoid."),
    "commands": field("array", "Commands to warn before, such as yarn build --prod."),
    "files": field("array", "Paths or globs that it is about."),
    "anchors": field("array", "Code that it depends on: path, path:10-20 or path::symbol."),
    "labels": field("array", "Registered labels."),
    "tags": field("array", "Free words."),
    "importance": field("integer", "1 to 10. Default: 5"),
    "supersedes": field("array", "Ids that it replaces."),
    "related": field("array", "Ids that it relates to."),
}
MEMORY = field("object", "The memory. Only description is required.", properties=_FIELDS)
# Declaring every field a second time would cost each conversation some 300 tokens.
_PATCH_FIELDS = {name: _FIELDS[name] for name in ("description", "triggers", "solution_pattern", "files")} | {
    "status": field("string", "active, stale, superseded or wrong.")
}


@tool(
    "Save a lesson that is specific to this project, not obvious and likely to recur. "
    "Search first, and update or supersede rather than repeat. Never include secrets.",
    _ADDS,
    ("memory",),
    memory=MEMORY,
    scope=field("string", "project (default; shared through git), or the private local or global."),
)
def create_memory(project: ProjectMemory, memory: dict[str, Any], scope: Scope = "project") -> Any:
    saved = project.remember(memory, scope=scope)
    is_unplaced = scope != "global" and not cited_paths(project.get(saved.id, scope=scope).to_dict())
    touched = project.touched_files() if is_unplaced else []
    return plain(saved) | ({"suggested_files": touched} if touched else {})


@tool(
    "Change a memory. Scalars replace, lists merge, and null clears a field.",
    _DESTROYS,
    ("id", "patch"),
    id=ID,
    patch=field("object", "These, or any other field of create_memory.", properties=_PATCH_FIELDS),
    replace=field("boolean", "Overwrite the given lists instead of merging."),
)
def update_memory(project: ProjectMemory, id: str, patch: dict[str, Any], replace: bool = False) -> Any:
    return with_freshness(project, project.update(id, coerced("patch", patch, MEMORY), replace=replace))


@tool(
    "Register a label, when none in list_labels fits.",
    _ADDS,
    ("label",),
    label=field("string", "prefix:kebab-case, such as area:auth"),
    description=field("string", "What it covers."),
)
def add_label(project: ProjectMemory, label: str, description: str = "") -> Any:
    return {"label": project.add_label(label, description)}


@tool(
    "Delete a memory for good, if the user asks. Otherwise archive it, or set its status to wrong.",
    _DESTROYS,
    ("id", "confirm_exact_id"),
    id=ID,
    confirm_exact_id=field("string", "The whole id again."),
    archive=field("boolean", "Move it to the archive instead, from where it can be restored."),
)
def delete_memory(project: ProjectMemory, id: str, confirm_exact_id: str, archive: bool = False) -> Any:
    if not any(found == confirm_exact_id for found in project.delete(id, dry_run=True).ids):
        raise InvalidInputError(
            "confirm_exact_id is not the memory's whole id. Nothing was deleted.",
            "Read the memory with get_memory, then repeat its id exactly.",
            code="CONFIRMATION_REQUIRED",
        )
    return plain(project.forget(id) if archive else project.delete(id))


TOOLS = (create_memory, update_memory, add_label, delete_memory)
