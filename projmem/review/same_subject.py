"""Pointing out a branch's memories that are about the same thing as another."""

from collections.abc import Sequence

from projmem.curation.subjects import subject_pairs
from projmem.model.record import Record
from projmem.model.results import Problem
from projmem.model.secrets import redact
from projmem.model.text import one_line
from projmem.search.filters import Filters, where_for
from projmem.store.store import file_name
from projmem.workspace.collection import Collection


def same_subject(merged: Collection, stated: Sequence[Record]) -> dict[frozenset[str], Problem]:
    """By the ids of the pair: each stated memory once, with the closest other."""
    problems = {}
    waiting = {record["id"] for record in stated}
    records = [entry.memory.to_dict() for entry in merged.entries(where_for(Filters()))] if waiting else []
    for pair in subject_pairs([record for record in records if "triple" not in record]):
        sides = (pair.id, pair.other_id, pair.other_description), (pair.other_id, pair.id, pair.description)
        if found := next((side for side in sides if side[0] in waiting), None):
            ours, other, text = found
            waiting.remove(ours)
            subject, text = (one_line(redact(each), 200) for each in (pair.subject, text))
            hint = (
                f"If it replaces that one: projmem update {ours} --supersedes {other}. "
                f"If both hold: projmem link {ours} {other}"
            )
            message = f'It is about {subject}, as is {other}: "{text}"'
            problem = Problem("warning", "SAME_SUBJECT", message, hint, file_name(ours))
            problems[frozenset((ours, other))] = problem
    return problems
