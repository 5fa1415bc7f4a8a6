"""What is wrong with a set of memory files, wherever they were read from."""

from collections.abc import Collection, Mapping

from projmem.model.errors import nearest
from projmem.model.record import Record, links
from projmem.model.results import Problem
from projmem.model.secrets import find_secrets, redact, unallowed_secrets
from projmem.model.stored import Parsed


def memory_problems(file: str, parsed: Parsed, labels: Collection[str] | None) -> list[Problem]:
    """One file's schema, secret and label problems. With no registry, labels are not checked."""
    problems = [
        Problem("error", "INVALID_MEMORY", found.message, redact(found.hint), file, redact(found.field))
        for found in parsed.errors
    ]
    for found in parsed.warnings:
        code = "UNKNOWN_KEY" if found.unknown_key else "NEWER_VERSION"
        problems.append(Problem("warning", code, found.message, found.hint, file, redact(found.field)))
    if parsed.record is None:
        return problems
    for secret in unallowed_secrets(parsed.record):
        hint = (
            f"Remove and rotate it. If it is no secret: projmem update {parsed.record['id']} --allow-secrets"
        )
        problems.append(
            Problem("error", "SECRET_DETECTED", f"seems to hold {secret.kind}.", hint, file, secret.field)
        )
    for label in parsed.record.get("labels", ()) if labels is not None else ():
        if labels is not None and label not in labels:
            hint = f"{nearest(label, labels)} To register it: projmem labels add {label} DESCRIPTION"
            problems.append(
                Problem("error", "UNKNOWN_LABEL", f"'{label}' is not registered.", hint, file, "labels")
            )
    return problems


def label_secrets(file: str, labels: Mapping[str, str] | None) -> list[Problem]:
    hint = "Remove and rotate it."
    return [
        Problem("error", "SECRET_DETECTED", f"seems to hold {secret.kind}.", hint, file, secret.field)
        for secret in find_secrets(labels)
    ]


def link_problems(records: Mapping[str, Record], elsewhere: Collection[str] = ()) -> list[Problem]:
    """Ids used twice and dead links, among records keyed by file. Links may also reach ids `elsewhere`."""
    problems = []
    homes: dict[str, str] = {}
    for file, record in records.items():
        if (first := homes.setdefault(record["id"], file)) != file:
            hint = "Remove the file that you do not want."
            problems.append(Problem("error", "DUPLICATE_ID", f"is also the id of {first}.", hint, file, "id"))
    for file, record in records.items():
        for kind, target in links(record):
            if target not in homes and target not in elsewhere:
                hint = "Restore that memory, or remove the link"
                hint += f": projmem link --remove {record['id']} {target}" if kind == "related" else "."
                message = f"{target} does not exist."
                problems.append(Problem("warning", "DEAD_LINK", message, hint, file, f"relationships.{kind}"))
    return problems
