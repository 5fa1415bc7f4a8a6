"""Which memories match a prompt clearly enough to be offered unasked."""

from projmem.context.triggers import triggered_by
from projmem.search.engine import Query, search
from projmem.search.filters import Filters
from projmem.search.hit import Explanation
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace

MOST = 3
_CANDIDATES = 5
_PROMPT_WIDTH = 8000


def is_clear(evidence: Explanation) -> bool:
    """Meaning and words must agree; the more of one, the less of the other is needed."""
    shared, coverage = len(evidence.matched_terms), evidence.coverage
    if evidence.similarity is None:
        return (shared >= 2 and coverage >= 0.6) or (shared >= 3 and coverage >= 0.4)
    support = 0.3 * coverage + 0.1 * evidence.exact_identifier
    return evidence.similarity + (support if shared >= 2 else 0) >= 0.55


def clear_matches(workspace: Workspace, prompt: str) -> list[Entry]:
    """A pasted error counts as much as one that a command printed."""
    hits = search(workspace, Query(prompt[:_PROMPT_WIDTH], Filters(), _CANDIDATES))
    found = [*triggered_by(workspace, prompt), *(hit for hit in hits if is_clear(hit.explanation))]
    return list({entry.id: entry for entry in found}.values())[:MOST]
