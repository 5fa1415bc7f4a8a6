"""Save a lesson: remember.py "TEXT" [flags of projmem add], or a JSON memory on standard input."""

import shutil
import subprocess
import sys

if __name__ == "__main__":
    program = shutil.which("projmem")
    if program is None:
        sys.exit("projmem is not on PATH. Write the file by hand, as .project-memory/README.md describes.")
    arguments = sys.argv[1:]
    has_text = bool(arguments) and not arguments[0].startswith("-")
    sys.exit(subprocess.call([program, "add", "--json", *([] if has_text else ["--stdin"]), *arguments]))
