"""A server's socket, and the thread that takes its calls one at a time."""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from projmem.cli.relay import sockets

THREAD_NAME = "commands"
_CALL_SECONDS = 2.0
_HANG_UP_SECONDS = 0.2
_BACKLOG = 128
Answer = Callable[[object], object]


def _take_call(connection: socket.socket, turn: AbstractContextManager[object], answer: Answer) -> None:
    if not sockets.is_this_user(connection):
        return
    with turn:
        sockets.send(connection, "ready")
        reply = answer(sockets.receive(connection, _CALL_SECONDS))
    sockets.send(connection, reply)
    # A hook saves its notes before it hangs up, and the next hook's answer may depend on them.
    connection.settimeout(_HANG_UP_SECONDS)
    connection.recv(1)


def _take_calls(server: socket.socket, turn: AbstractContextManager[object], answer: Answer) -> None:
    with server, suppress(OSError):
        while True:
            # After any failure the caller sees the connection close, and does the work itself.
            with server.accept()[0] as connection, suppress(Exception):
                _take_call(connection, turn, answer)


def _listen(root: Path) -> tuple[socket.socket, str]:
    folder = sockets.folder()
    os.makedirs(folder, 0o700, exist_ok=True)
    if not sockets.is_private(folder):
        raise PermissionError(f"{folder} must be a folder that only you can open")
    token = os.urandom(4).hex()
    address = f"{folder}/{sockets.name_prefix(str(root))}{token}"
    server = socket.socket(socket.AF_UNIX)
    try:
        # It gets its name only once it listens, because callers delete a socket that refuses them.
        server.bind(f"{folder}/.{token}")
        server.listen(_BACKLOG)
        os.rename(f"{folder}/.{token}", address)
    except OSError:
        server.close()
        raise
    return server, address


@contextmanager
def listening(root: Path, turn: AbstractContextManager[object], answer: Answer) -> Iterator[None]:
    """`turn` is held while a call is answered."""
    server, address = _listen(root)
    threading.Thread(target=_take_calls, args=(server, turn, answer), name=THREAD_NAME, daemon=True).start()
    try:
        yield
    finally:
        with suppress(OSError):
            os.unlink(address)
