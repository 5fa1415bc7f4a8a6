"""Masking credentials, mail addresses and local folder paths in text that will be published."""

import os
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from projmem.model.secrets import redact
from projmem.model.text import printable

Mask = Callable[[str], str]

# Neither `git@host` nor `icon@2x.png` is a person's address.
_ADDRESS = re.compile(r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@(?!\dx\.)(?:[\w-]{1,63}\.){1,8}[A-Za-z]{2,24}\b")
_PATH_START = r"(?<![\w.~-])"
_ANY_HOME = re.compile(_PATH_START + r"(/home/|/Users/|[A-Za-z]:[\\/]Users[\\/])([\w.-]{1,64})(?=[\\/])")
# The accounts of common containers, CI services and systems. They name no person, and lessons depend on them.
_SHARED_ACCOUNTS = {
    *("Public", "Shared", "app", "circleci", "ec2-user", "jenkins", "linuxbrew"),
    *("node", "root", "runner", "ubuntu", "vagrant", "vscode"),
}


@lru_cache(maxsize=4096)  # keys, types and labels recur in every memory
def without_secrets(text: str) -> str:
    return printable(redact(text))


def _without_user(home: re.Match[str]) -> str:
    return home[0] if home[2] in _SHARED_ACCOUNTS else f"{home[1]}[user]"


def public_mask(root: Path, top: Path) -> Mask:
    """A mask that also hides addresses and local folders. Each leaves a mark, so none passes for the text."""
    home = Path(os.path.expanduser("~"))
    names = {} if home.name in _SHARED_ACCOUNTS else {home: "[home]"}
    names |= {top: "[repository]", root: "[project]"}
    short = {
        spelling: name
        for folder, name in names.items()
        for spelling in (str(folder), folder.as_posix())
        if folder.name
    }
    longest_first = "|".join(map(re.escape, sorted(short, key=len, reverse=True))) or "(?!)"
    folders = re.compile(rf"{_PATH_START}({longest_first})(?![\w-])")

    def mask(text: str) -> str:
        text = without_secrets(text)
        if "/" in text or "\\" in text:
            text = _ANY_HOME.sub(_without_user, folders.sub(lambda found: short[found[1]], text))
        return _ADDRESS.sub("[address]", text) if "@" in text else text

    return mask
