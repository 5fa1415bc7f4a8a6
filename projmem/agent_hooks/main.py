"""`projmem hook`. Clients read other exit codes as a veto, so whatever happens it ends with 0."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import partial
from itertools import pairwise, product
from typing import TYPE_CHECKING

from projmem.model.errors import InvalidInputError, NoStoreError, require_choice
from projmem.model.limits import require_size
from projmem.model.text import decode, one_line

if TYPE_CHECKING:
    from projmem.api.project_memory import ProjectMemory
    from projmem.conversations.hook_events import HookMessage

    Warm = Callable[[ProjectMemory], ProjectMemory]

_EVENT_BYTES = 32 * 1024 * 1024
_EMBEDDING_SECONDS = 4.0
_EMBEDDING_BACKLOG = 24


def _warn(message: str) -> None:
    with suppress(OSError, ValueError):
        print(f"projmem hook: {one_line(message, 1000)}", file=sys.stderr)


def _options(argv: list[str]) -> dict[str, str]:
    """Parsed by hand, since argparse and click exit with 2. Unknown options may be a later release's."""
    words = [part for word in argv for part in (word.split("=", 1) if word.startswith("--") else [word])]
    pairs = pairwise(words)
    given = {name[2:]: value for name, value in pairs if name in ("--client", "--root", "--session")}
    return given | ({"plugin": "yes"} if "--plugin" in words else {})


def _read_message(client: str) -> "HookMessage":
    from projmem.clients import CLIENTS
    from projmem.conversations.hook_events import HookMessage

    require_choice("client", client, CLIENTS)
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_EVENT_BYTES + 1)
    require_size("The event", len(data), _EVENT_BYTES)
    try:
        text = decode(data)
    except InvalidInputError:  # a command's output may be in any encoding
        text = data.decode(errors="replace")
    with suppress(ValueError, RecursionError):
        if isinstance(payload := json.loads(text, strict=False), dict):
            return HookMessage(payload, client)
    raise InvalidInputError("The input is not a JSON object.", "Send the client's event on standard input.")


def _answer(options: dict[str, str], warm: "Warm | None" = None) -> str:
    message = _read_message(options.get("client", "claude"))
    event = message.event()
    if event is None:
        return ""
    if "plugin" in options:
        from projmem.agent_hooks.plugin import is_answered_by_setup

        if is_answered_by_setup(options.get("client", "claude"), message):
            return ""
    from projmem.api.project_memory import ProjectMemory, open_above_stores, open_memory
    from projmem.conversations.event import folders_of
    from projmem.workspace.request import EmbeddingPolicy

    policy = EmbeddingPolicy(_EMBEDDING_SECONDS, download=False, backlog=_EMBEDDING_BACKLOG)
    session = options.get("session") or message.session or None
    chosen_root = options.get("root") or os.environ.get("PROJMEM_ROOT")
    folders = [chosen_root] if chosen_root else message.folders
    # A folder with a store comes before one with only private notes.
    above = partial(open_above_stores, paths=[*event.read, *event.edited, *folders_of(event)])
    openers: tuple[Callable[..., ProjectMemory], ...] = (ProjectMemory, open_memory, above)
    for opener, folder in product(openers, folders):
        with suppress(NoStoreError):  # a branch or a project without memory is no fault
            memory = opener(folder, session=session, embedding=policy, on_warning=_warn)
            response = (warm(memory) if warm else memory).context_for(event)
            return message.reply(response.action, response.text) if response.text else ""
    return ""


def reply_to(argv: list[str], warm: "Warm | None" = None) -> bytes:
    """What to print for the event on standard input. A server passes `warm` to lend its caches."""
    if os.environ.get("PROJMEM_DISABLE", "").lower() not in ("", "0", "false"):
        return b""
    try:
        with redirect_stdout(sys.stderr):
            reply = _answer(_options(argv), warm)
        return reply.encode() + b"\n" if reply else b""
    except (Exception, KeyboardInterrupt) as error:
        _warn(str(error) or type(error).__name__)
        return b""


def main(argv: list[str]) -> int:
    try:
        if reply := reply_to(argv):
            # Unbuffered: a closed pipe found while Python shuts down would change the exit code.
            with open(sys.stdout.fileno(), "wb", buffering=0, closefd=False) as stdout:
                stdout.write(reply)
    except (Exception, KeyboardInterrupt) as error:
        _warn(str(error) or type(error).__name__)
    return 0
