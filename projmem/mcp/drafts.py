"""The tool for drafted lessons."""

from typing import Any

from projmem.api.project_memory import ProjectMemory
from projmem.mcp.arguments import coerced, field
from projmem.mcp.reading import filled
from projmem.mcp.tool import tool
from projmem.mcp.writing import MEMORY
from projmem.model.errors import InvalidInputError
from projmem.model.results import plain

_MOST_LISTED = 10


@tool(
    "List lessons drafted from conversations, or accept or reject one.",
    {"destructiveHint": False},
    accept=field("string", "A draft's id, to save it."),
    memory=field("object", "With accept: fields of create_memory."),
    reject=field("array", "Ids to drop for good."),
)
def inbox(
    project: ProjectMemory,
    accept: str = "",
    memory: dict[str, Any] | None = None,
    reject: list[str] | None = None,
) -> Any:
    if memory and not accept:
        raise InvalidInputError("'memory' goes with 'accept'.", "Give the draft's id as accept.")
    result: dict[str, Any] = {}
    if accept:
        result["saved"] = plain(project.inbox.accept(accept, coerced("memory", memory or {}, MEMORY)))
    if reject:
        result["rejected"] = [draft.id for draft in project.inbox.reject(reject)]
    drafts = project.inbox.list()
    listed = {} if result else {"drafts": [filled(plain(draft)) for draft in drafts[:_MOST_LISTED]]}
    return result | listed | {"waiting": len(drafts)}


TOOLS = (inbox,)
