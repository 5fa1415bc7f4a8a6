"""Which memories match a prompt clearly enough to be offered unasked."""

from projmem.context.triggers import triggered_by
from projmem.embedding.profiles import DEFAULT_SCALE, Scale
from projmem.index.terms import terms
from projmem.search.engine import Query, search
from projmem.search.everyday import CHATTER
from projmem.search.filters import Filters
from projmem.search.hit import Explanation
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace

MOST = 3
_CANDIDATES = 5
_PROMPT_WIDTH = 8000


def is_clear(evidence: Explanation, scale: Scale = DEFAULT_SCALE) -> bool:
    """Meaning and words must agree; the more of one, the less of the other is needed."""
    shared, coverage = len(set(evidence.matched_terms) - CHATTER), evidence.coverage
    if evidence.similarity is None:
        return shared >= 2 and coverage >= (0.6 if shared == 2 else 0.35 if shared < 8 else 0.2)
    support = 0.3 * coverage + 0.1 * evidence.exact_identifier
    shortfall = scale.strength(scale.clear) - scale.strength(evidence.similarity)
    return (support if shared >= 2 else 0.05 * shared) >= shortfall


def clear_matches(workspace: Workspace, prompt: str) -> list[Entry]:
    """A pasted error counts as much as one that a command printed."""
    if CHATTER.issuperset(terms(prompt[:_PROMPT_WIDTH])):
        return []
    hits = search(workspace, Query(prompt[:_PROMPT_WIDTH], Filters(), _CANDIDATES))
    has_cosines = any(hit.explanation.similarity is not None for hit in hits)
    scale = workspace.embedder.scale if has_cosines and workspace.embedder else DEFAULT_SCALE
    found = [*triggered_by(workspace, prompt), *(hit for hit in hits if is_clear(hit.explanation, scale))]
    return list({entry.id: entry for entry in found}.values())[:MOST]
