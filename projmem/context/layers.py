"""The four layers: identity (L0), wake (L1), topic (L2) and search (L3)."""

from collections.abc import Sequence
from typing import NamedTuple

from projmem.context.block import Block, Context, Section
from projmem.model.errors import InvalidInputError, require_at_least, require_choice
from projmem.model.payload import listed
from projmem.search.by_file import selection
from projmem.search.engine import Query, search
from projmem.search.filters import Filters, Where, narrows
from projmem.search.listing import LATEST_FIRST, load_rows
from projmem.workspace.collection import Collection
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace

LAYERS = ("identity", "wake", "topic", "search")
DEFAULT_BUDGET = 2000
WAKE_TOKENS = 800
TOPIC_TOKENS = 500
_WEIGHTIEST_FIRST = ", ".join(["e.type = 'correction'", "e.state = 'active'", "e.importance", *LATEST_FIRST])
_SOURCE = "EXISTS (SELECT 1 FROM bodies b WHERE b.n = e.n AND instr(json_extract(record, '$.source'), ?))"
_MOST_HITS = 20


class Request(NamedTuple):
    """`source` is looked for in each memory's own `source` field. `collections` default to the scopes."""

    query: str
    topic: str
    source: str
    filters: Filters
    collections: Sequence[Collection] | None = None

    @property
    def is_selective(self) -> bool:
        return bool(self.topic or self.source or self.collections or narrows(self.filters))


def weightiest(workspace: Workspace, request: Request, limit: int) -> tuple[list[Entry], list[str]]:
    """Corrections, then by importance and recency; and the ids of those beyond the limit."""
    collections = request.collections or workspace.shelves(listed(request.filters.get("scope")))
    rows = []
    for position, collection in enumerate(collections):
        where = selection(workspace, collection, request.filters)
        if request.source:
            where &= Where(_SOURCE, (request.source,))
        query = f"SELECT {_WEIGHTIEST_FIRST}, e.id, {position}, e.n FROM entries e WHERE {where.sql}"
        rows += collection.catalog.rows(query, where.parameters)
    rows.sort(reverse=True)
    return load_rows(collections, rows[:limit]), [row[-3] for row in rows[limit:]]


def add_identity(workspace: Workspace, block: Block) -> None:
    for title, settings in (("Project", workspace.settings.team), ("User", workspace.settings.user)):
        if text := settings.get("identity", "").strip():
            block.add_identity(title, text)


def wake_section(workspace: Workspace, tokens: int = WAKE_TOKENS) -> Section:
    entries, unloaded = weightiest(workspace, Request("", "", "", Filters()), max(tokens // 10, 20))
    return Section("wake", "Most important:", entries, tokens, tokens_each=200, unloaded=unloaded)


def _hits(workspace: Workspace, request: Request, text: str, mode: str) -> Sequence[Entry]:
    query = Query(text, request.filters, 0 if request.source else _MOST_HITS, mode)
    hits = search(workspace, query, request.collections)
    return [hit for hit in hits if request.source in hit.memory.source][:_MOST_HITS]


def _topic_section(workspace: Workspace, request: Request, tokens: int) -> Section:
    entries: Sequence[Entry]
    if request.topic:
        entries, unloaded = _hits(workspace, request, request.topic, "keyword"), list[str]()
    else:
        entries, unloaded = weightiest(workspace, request, max(tokens // 10, 20))
    return Section("topic", "On this topic:", entries, tokens, tokens_each=250, unloaded=unloaded)


def _chosen_layers(layer: str | None, request: Request) -> list[str]:
    if layer is None:
        wants_topic = bool(request.topic or request.filters.get("files")) or (
            request.is_selective and not request.query
        )
        return ["identity", *["topic"] * wants_topic, *["search"] * bool(request.query), "wake"]
    require_choice("layer", layer, LAYERS)
    if layer == "search" and not request.query:
        raise InvalidInputError("The search layer needs a query.", "Say what to look for.")
    if layer == "topic" and not request.is_selective:
        raise InvalidInputError("The topic layer has no topic.", "Give words, a label, a source or a file.")
    if layer in ("identity", "wake") and (request.query or request.is_selective):
        raise InvalidInputError(f"The {layer} layer takes no query or filter.", "Use topic or search.")
    return ["identity", "wake"] if layer == "wake" else [layer]


def build(workspace: Workspace, request: Request, layer: str | None, budget: int | None) -> Context:
    """What was asked for comes before what is merely important. A lone layer may fill a stated budget."""
    if layer == "topic":
        request = request._replace(topic=f"{request.topic} {request.query}".strip(), query="")
    layers = _chosen_layers(layer, request)
    total = DEFAULT_BUDGET if budget is None else require_at_least("The budget", budget, 1)
    stretched = budget if layer or layers == ["identity", "wake"] else None
    block = Block(workspace, total)
    if "identity" in layers:
        add_identity(workspace, block)
    if "topic" in layers:
        block.add(_topic_section(workspace, request, stretched or TOPIC_TOKENS))
    if "search" in layers:
        if layer is None:  # the files had a layer of their own, and the query is not about them alone
            request = request._replace(filters=request.filters | {"files": None})
        share = total if layer else max(total - WAKE_TOKENS, total * 0.6)
        block.add(
            Section("search", "Best matches:", _hits(workspace, request, request.query, "hybrid"), share)
        )
    if "wake" in layers:
        block.add(wake_section(workspace, stretched or WAKE_TOKENS))
    return block.finish()
