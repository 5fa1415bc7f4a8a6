"""Which sources a project has, who declared each, and which of them may be read."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from projmem.model.errors import NotFoundError, ProjmemError, nearest
from projmem.model.jsontext import parse_json
from projmem.model.limits import MEMORY_BYTES
from projmem.model.schema import violations
from projmem.model.text import decode, one_line
from projmem.store.files import read_limited
from projmem.store.locations import user_folder
from projmem.store.settings import CONFIG_FILE
from projmem.workspace.workspace import Workspace

KINDS = ("markdown", "jsonl", "commits", "store")
STORE_PREFIX = "source:"
Declarations = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Source:
    """`origin` is `team`, `private` (this clone) or `user` (all projects). Only `allowed` ones are read."""

    name: str
    kind: str
    path: Path
    origin: str
    allowed: bool = True


def may_set(path: Path, word: str) -> bool:
    """Whether a settings file has the word outside its comments. Loading YAML costs more than a search."""
    try:
        lines = decode(read_limited(path, MEMORY_BYTES)).split("\n") if path.is_file() else []
    except (OSError, ProjmemError):
        return True
    return any(word in line and not line.lstrip().startswith("#") for line in lines)


def team_file(workspace: Workspace) -> Path:
    return workspace.locations.project / CONFIG_FILE


def user_file() -> Path:
    return user_folder("config") / CONFIG_FILE


def private_file(workspace: Workspace) -> Path:
    return workspace.locations.private / "sources.json"


def read_private(workspace: Workspace) -> Declarations:
    path = private_file(workspace)
    if not path.exists():
        return {}
    try:
        config = parse_json(decode(read_limited(path, MEMORY_BYTES)))
        for violation in violations("config", config):
            if not violation.unknown_key:
                raise ProjmemError(str(violation))
    except ProjmemError as error:
        raise ProjmemError(
            f"{path}: {error.message}",
            "Correct it, or delete it and add its sources again.",
            code="INVALID_CONFIG",
        ) from None
    sources: Declarations = config.get("sources", {})
    return sources


def resolved(base: Path, path: str) -> Path:
    return Path(os.path.realpath(base / os.path.expanduser(path.replace("\0", ""))))


def is_inside(top: Path, path: Path) -> bool:
    """For a resolved path. Git's own folder does not count: private memories and credentials live there."""
    return path.is_relative_to(top) and ".git" not in (part.lower() for part in path.relative_to(top).parts)


def declared(workspace: Workspace) -> dict[str, Source]:
    """By name. A private source hides the team's of the same name, which is how consent is given."""
    found = {}
    if may_set(user_file(), "sources"):
        for name, item in workspace.settings.user.get("sources", {}).items():
            found[name] = Source(name, item["kind"], resolved(user_file().parent, item["path"]), "user")
    team = workspace.settings.team.get("sources", {}) if may_set(team_file(workspace), "sources") else {}
    try:
        private = read_private(workspace)
    except ProjmemError as error:
        workspace.warn(f"{error} The file is ignored until then.")
        private = {}
    for origin, items in (("team", team), ("private", private)):
        for name, item in items.items():
            path = resolved(workspace.root, item["path"])
            # A private relative path is checked too, since a later commit can turn it into a link.
            consented = origin == "private" and os.path.isabs(item["path"])
            allowed = consented or is_inside(workspace.locations.boundary, path)
            if allowed or name not in found:
                found[name] = Source(name, item["kind"], path, origin, allowed)
    return dict(sorted(found.items()))


def needs_consent(source: Source) -> ProjmemError:
    path = json.dumps(one_line(str(source.path), 300), ensure_ascii=False)
    return ProjmemError(
        f"The source '{source.name}' is not read: it leads outside the repository, to {path}.",
        f"If you trust it, run `projmem source add {source.name} PATH --kind {source.kind}` with that path.",
        code="CONSENT_REQUIRED",
    )


def named(sources: dict[str, Source], name: str) -> Source:
    wanted = name.strip().lower().removeprefix(STORE_PREFIX)
    if wanted not in sources:
        raise NotFoundError(
            f"There is no source named '{one_line(name, 80)}'.",
            nearest(wanted, sources) or "Add one with `projmem source add NAME PATH`.",
        )
    return sources[wanted]
