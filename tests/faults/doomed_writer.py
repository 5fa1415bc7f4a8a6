"""Runs each requested operation in a forked child, which kills itself at the requested step.

A step is the start or the end of a call that touches a file or a database, so kills land where they matter.
"""

import json
import os
import signal
import sys
import traceback

OPERATIONS = {
    "add": lambda memory, token: memory.remember(f"Added {token}"),
    "update": lambda memory, token: memory.update(token, f"After {token}"),
    "supersede": lambda memory, token: memory.remember(f"After {token}", supersedes=token),
    "import": lambda memory, token: memory.import_memories(
        memory.root / f"{token}.json", skip_duplicates=True
    ),
    "consolidate": lambda memory, token: memory.consolidate(apply=True),
    "index": lambda memory, token: memory.index(),
}
WRITING_CALLS = {"write", "flush", "fsync", "replace", "unlink", "flock", "chmod"}


def run(root, operation, token, kill_at):
    from projmem import ProjectMemory
    from tests.support import WordEmbedder

    steps = executed = 0

    def step(frame, event, called):
        nonlocal steps, executed
        name = called.__name__ if event in ("c_call", "c_return") else ""
        executed += name == "execute"
        if name in WRITING_CALLS or (name == "execute" and executed % 25 == 0):
            steps += 1
            if steps == kill_at:
                os.kill(os.getpid(), signal.SIGKILL)

    memory = ProjectMemory(root, embedder=WordEmbedder(), on_warning=lambda message: None)
    sys.setprofile(step)
    OPERATIONS[operation](memory, token)
    sys.setprofile(None)
    return steps


def serve(root):
    for module in ("faiss", "filelock", "jsonschema_rs", "projmem.api.project_memory", "tests.support"):
        __import__(module)  # once, rather than in every child
    for line in sys.stdin:
        child = os.fork()
        if not child:
            try:
                print(run(root, *json.loads(line)), flush=True)
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status == -signal.SIGKILL:
            print("null", flush=True)
        elif status:
            sys.exit(status)


if __name__ == "__main__":
    serve(sys.argv[1])
