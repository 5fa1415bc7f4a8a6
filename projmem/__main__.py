"""The `projmem` program."""

import gc
import os
import sys


def main() -> None:
    # Nothing here gains from these thread pools, and starting them costs every search.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    gc.set_threshold(50_000)
    arguments = sys.argv[1:]
    # An agent hook must exit 0 even on bad usage, so it does not go through click.
    if arguments[:1] == ["hook"] and not {"--help", "-h"} & set(arguments):
        from projmem.agent_hooks.main import main as answer_hook

        status = answer_hook(arguments[1:])
    else:
        from projmem.cli.main import main as run_command

        status = run_command(arguments)
    gc.freeze()  # spares the collection at exit
    sys.exit(status)


if __name__ == "__main__":
    main()
