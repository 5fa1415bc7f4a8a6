"""Text that names a person: mail addresses, and the account in the path of a home folder."""

import re

from projmem.model.patterns import lazy_pattern

PATH_START = r"(?<![\w.~-])"
# The accounts of common containers, CI services and systems. They name no person, and lessons depend on them.
SHARED_ACCOUNTS = {
    *("Public", "Shared", "app", "circleci", "ec2-user", "jenkins", "linuxbrew"),
    *("node", "root", "runner", "ubuntu", "vagrant", "vscode"),
}
# Neither `git@host` nor `icon@2x.png` is a person's address.
_ADDRESS = lazy_pattern(r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@(?!\dx\.)(?:[\w-]{1,63}\.){1,8}[A-Za-z]{2,24}\b")
_ANY_HOME = lazy_pattern(PATH_START + r"(/home/|/Users/|[A-Za-z]:[\\/]Users[\\/])([\w.-]{1,64})(?=[\\/])")


def _without_user(home: re.Match[str]) -> str:
    return home[0] if home[2] in SHARED_ACCOUNTS else f"{home[1]}[user]"


def without_people(text: str) -> str:
    """Each removal leaves a mark: `[address]` or `[user]`."""
    if "/" in text or "\\" in text:
        text = _ANY_HOME.sub(_without_user, text)
    return _ADDRESS.sub("[address]", text) if "@" in text else text
