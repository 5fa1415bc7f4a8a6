"""Print the key of the GitHub Action's cache. It changes with the source and with the Python that runs it."""

import hashlib
import platform
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
INSTALLED = ("pyproject.toml", "scripts/dependencies.py", "projmem/**/*", "schemas/*", "hooks/*")

digest = hashlib.sha256(f"{sys.executable} {sys.version} {platform.libc_ver()}".encode())
for path in sorted(path for pattern in INSTALLED for path in CHECKOUT.glob(pattern)):
    if path.is_file() and "__pycache__" not in path.parts:
        digest.update(path.relative_to(CHECKOUT).as_posix().encode() + b"\0" + path.read_bytes())
print(f"projmem-{sys.platform}-{platform.machine()}-{digest.hexdigest()[:32]}")
