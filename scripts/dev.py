"""Set up .venv in this checkout if need be, then run something in it. Needs only Python and git.

python3 scripts/dev.py test [PYTEST ARGUMENTS]
python3 scripts/dev.py lint
python3 scripts/dev.py ANY PROJMEM COMMAND
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
PROGRAMS = CHECKOUT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
LINTERS = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"])


def set_up(requirement: str) -> None:
    """Installs again only when pyproject.toml has changed."""
    digest = hashlib.sha256((CHECKOUT / "pyproject.toml").read_bytes()).hexdigest()
    done = PROGRAMS.parent / f"installed-{digest[:12]}"
    if done.exists() and done.read_text() in (requirement, ".[dev]"):
        return
    print("Setting up .venv; this takes a minute or two.", file=sys.stderr)
    if subprocess.call([sys.executable, "-m", "venv", str(PROGRAMS.parent)]):
        sys.exit("Could not create .venv. On Debian and Ubuntu, install python3-venv.")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", requirement], cwd=CHECKOUT):
        sys.exit("Could not install the dependencies; pip's message is above.")
    done.write_text(requirement)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("projmem needs Python 3.11 or later.")
    if not arguments:
        sys.exit(__doc__)
    set_up(".[dev]" if arguments[0] in ("test", "lint") else ".")
    if arguments[0] == "test":
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], cwd=CHECKOUT)
    if arguments[0] == "lint":
        return max(subprocess.call([str(PROGRAMS / name), *rest], cwd=CHECKOUT) for name, *rest in LINTERS)
    return subprocess.call([PYTHON, "-m", "projmem", *arguments], cwd=CHECKOUT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
