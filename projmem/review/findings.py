"""Problems in the store that a merge would produce."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from projmem.git import changes
from projmem.git.objects import Blob
from projmem.history.snapshot import Snapshot
from projmem.index.index_file import INDEX_FILE, difference
from projmem.model.record import Record, links
from projmem.model.results import Problem
from projmem.model.secrets import find_secrets, redact, unallowed_secrets
from projmem.model.text import counted, one_line
from projmem.review.same_subject import same_subject
from projmem.search.similar import ALIKE, similar_to, term_overlap
from projmem.store.store import file_name, id_of, is_memory_name
from projmem.validation.files import memory_problems
from projmem.validation.links import link_problems
from projmem.validation.snapshots import checked_labels, commits_index, index_of
from projmem.workspace.collection import Collection
from projmem.workspace.workspace import Workspace

_REPEATED_TERMS = 0.6
_MOST_COMPARED = 300


def _file_problems(snapshot: Snapshot, names: Sequence[str]) -> Iterator[Problem]:
    labels, problems = checked_labels(snapshot)
    yield from problems
    for name, parsed in snapshot.parsed(names).items():
        yield from memory_problems(name, parsed, labels, snapshot.reader.root)


def _link_problems(snapshot: Snapshot) -> list[Problem]:
    names = snapshot.memory_names()
    return link_problems(snapshot.records(names), {"project": set(map(id_of, names))})


def store_problems(workspace: Workspace, merged: Snapshot, base: Snapshot) -> Iterator[Problem]:
    """An error in a file that the branch leaves alone, and that the base has already, is only a warning."""
    found = [*_file_problems(merged, merged.memory_names()), *_link_problems(merged)]
    untouched = {each.file for each in found if merged.files.get(each.file) == base.files.get(each.file)}
    old = set(_file_problems(base, sorted(filter(is_memory_name, untouched)))) if untouched else set()
    for problem in found:
        if problem in old and problem.file in untouched:
            problem = replace(
                problem, severity="warning", message=f"{problem.message} The base has this too."
            )
        yield problem
    if commits_index(workspace, merged) and (
        how := difference(merged.data(INDEX_FILE), index_of(workspace, merged))
    ):
        hint = "On a branch that is up to date with the base, run `projmem index` and commit it."
        yield Problem("warning", "INDEX_OUTDATED", f"Once merged, it {how}.", hint, INDEX_FILE)


def buried_secrets(head: Snapshot, commit_range: str) -> Iterator[Problem]:
    """Secrets that one commit of the branch added and a later one took out."""
    reader = head.reader
    written = [
        (path.removeprefix(f"{reader.folder}/"), Blob("", blob))
        for path, blob in changes.written_blobs(reader.repo, commit_range, reader.folder)
    ]
    final = {blob.id for blob in head.files.values()}
    earlier = [(name, blob) for name, blob in written if is_memory_name(name) and blob.id not in final]
    reader.fetch(blob for _, blob in earlier)
    for name, blob in earlier:
        kept = {secret.fingerprint for secret in find_secrets(head.record(head.name_of(id_of(name))))}
        for secret in unallowed_secrets(reader.parse(name, blob).record or {}):
            if secret.fingerprint not in kept:
                message = f"An earlier commit of the branch seems to hold {secret.kind}."
                hint = "Rotate it, and squash the branch."
                yield Problem("warning", "SECRET_IN_HISTORY", message, hint, name, secret.field)


def overlaps(workspace: Workspace, merged: Collection, records: Sequence[Record]) -> Iterator[Problem]:
    """The memories that the branch's repeat, contradict or share a subject with, each pair once."""
    if len(records) > _MOST_COMPARED:
        workspace.warn(
            f"Only {_MOST_COMPARED} of {counted(len(records), 'changed memory')} were compared with the "
            "rest. `projmem consolidate` compares them all."
        )
    about_one_thing = same_subject(merged, records)
    # A link shows that someone has judged the pair.
    seen = {frozenset((record["id"], other)) for record in records for _, other in links(record)}
    for record in records[:_MOST_COMPARED]:
        name = file_name(record["id"])
        for other in similar_to(workspace, record, embed=True, collections=[merged]):
            pair = frozenset((record["id"], other.id))
            # A model finds any two rules about one thing alike, so only shared words make those a repeat.
            is_repeat = other.similarity >= ALIKE and (
                pair not in about_one_thing
                or term_overlap(record["description"], other.description) >= _REPEATED_TERMS
            )
            if pair in seen or not (other.contradiction or is_repeat):
                continue
            seen.add(pair)
            quoted = f'{other.id}: "{one_line(redact(other.description), 200)}"'
            hint = f"If it replaces that one: projmem update {record['id']} --supersedes {other.id}"
            if other.contradiction:
                message = f"It may contradict ({other.contradiction}) {quoted}"
                yield Problem("warning", "POSSIBLE_CONTRADICTION", message, hint, name)
            else:
                yield Problem("warning", "LIKELY_DUPLICATE", f"It says much the same as {quoted}", hint, name)
    yield from (problem for pair, problem in about_one_thing.items() if pair not in seen)
