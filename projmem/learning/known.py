"""Whether the store already says what a draft would."""

from projmem.learning.drafts import Draft
from projmem.search.by_command import about_command
from projmem.search.by_error import triggered_by
from projmem.workspace.workspace import Workspace

_SHARED_TERMS = 0.75


def _has_rule(workspace: Workspace, rule: str) -> bool:
    from projmem.learning.rules import topic_terms
    from projmem.model.contradiction import is_negative
    from projmem.model.record import body_texts
    from projmem.search.engine import Query, search
    from projmem.search.filters import Filters

    wanted = topic_terms(rule)
    for hit in search(workspace, Query(rule, Filters(), 5, "keyword")):
        for text in (hit.description, *body_texts(hit.memory.to_dict())):
            is_about_it = len(wanted & topic_terms(text)) >= _SHARED_TERMS * len(wanted)
            # A memory that says the opposite is the very reason to offer the draft.
            if is_about_it and not (len(text) < 2 * len(rule) and is_negative(rule) != is_negative(text)):
                return True
    return False


def is_known(workspace: Workspace, draft: Draft) -> bool:
    """Asked each time that a draft is shown, so that a teammate's new memory takes it out of the inbox."""
    if draft.kind == "rule":
        return _has_rule(workspace, draft.description)
    if draft.command and about_command(workspace, draft.command):
        return True
    return bool(triggered_by(workspace, draft.trigger or "", draft.failed or ""))
