"""Whether the store already says what a draft would."""

from projmem.learning.drafts import Draft
from projmem.search.by_command import about_command
from projmem.search.by_error import triggered_by
from projmem.workspace.workspace import Workspace

_SHARED_TERMS = 0.75


def _says(text: str, wanted: str) -> bool:
    """A memory that says the opposite is the very reason to offer the draft."""
    from projmem.learning.rule_keys import disagree, key_of, likeness, topic_of

    said = key_of(text)
    is_covered = topic_of(wanted) <= topic_of(said) and not disagree(wanted, said)
    return is_covered or likeness(wanted, said) >= _SHARED_TERMS


def _has_rule(workspace: Workspace, rule: str) -> bool:
    from projmem.learning.rule_keys import key_of
    from projmem.model.record import body_texts
    from projmem.search.engine import Query, search
    from projmem.search.filters import Filters

    hits, wanted = search(workspace, Query(rule, Filters(), 5, "keyword")), key_of(rule)
    texts = (text for hit in hits for text in (hit.description, *body_texts(hit.memory.to_dict())))
    return any(_says(text, wanted) for text in texts)


def is_known(workspace: Workspace, draft: Draft) -> bool:
    """Asked each time that a draft is shown, so that a teammate's new memory takes it out of the inbox."""
    if draft.kind == "rule":
        return _has_rule(workspace, draft.description)
    if draft.command and about_command(workspace, draft.command):
        return True
    return bool(triggered_by(workspace, draft.trigger or "", draft.failed or ""))
