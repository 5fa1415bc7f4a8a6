"""Reading files from git's trees, index and blobs."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from projmem.git.repo import Repo, literal

SYMLINK_MODE = "120000"


class Blob(NamedTuple):
    mode: str
    id: str


def tree_files(repo: Repo, tree: str, folder: str) -> dict[str, Blob]:
    """Each file under the folder in a commit or tree, by its path from the repository's root."""
    found = {}
    for line in repo.fields("ls-tree", "-r", "-z", "--full-tree", tree, "--", literal(folder)):
        details, _, path = line.partition("\t")
        mode, kind, blob_id = details.split()
        if kind == "blob":
            found[path] = Blob(mode, blob_id)
    return found


def staged_files(repo: Repo, folder: str) -> dict[str, Blob]:
    found = {}
    for line in repo.fields("ls-files", "--stage", "-z", "--", literal(folder)):
        details, _, path = line.partition("\t")
        mode, blob_id, stage = details.split()
        if stage == "0":
            found[path] = Blob(mode, blob_id)
    return found


def read_blobs(repo: Repo, names: Iterable[str]) -> dict[str, bytes]:
    """The content of each blob that exists, named by id or as `REV:path`, in one call."""
    wanted = [name for name in dict.fromkeys(names) if "\n" not in name]
    if not wanted:
        return {}
    output = repo.run("cat-file", "--batch", "--buffer", stdin="\n".join([*wanted, ""]).encode())
    found, position = {}, 0
    for name in wanted:
        end = output.index(b"\n", position)
        header, position = output[position:end].split(), end + 1
        if header[-1].isdigit():
            size = int(header[-1])
            if header[1] == b"blob":
                found[name] = output[position : position + size]
            position += size + 1
    return found


def blob_ids(data: bytes) -> set[str]:
    """The ids that git could give this file: in either hash, with or without CRLF conversion."""
    blobs = {b"blob %d\0%s" % (len(form), form) for form in (data, data.replace(b"\r\n", b"\n"))}
    return {digest(blob).hexdigest() for blob in blobs for digest in (hashlib.sha1, hashlib.sha256)}
