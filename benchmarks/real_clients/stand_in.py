"""A server on the loopback address that plays the model. It is also a proxy that refuses everything."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from real_clients.protocols import PROTOCOLS
from real_clients.script import Call, Request, Say, Script


class StandIn(ThreadingHTTPServer):
    def __init__(self, scripts: Sequence[Script]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.scripts = scripts
        self.url = f"http://127.0.0.1:{self.server_port}"

    def answer(self, request: Request) -> Say | Call:
        """A request with no tools is a side job, such as a title. A subagent may see its parent's prompt."""
        text = request.text if request.tools else ""
        script = next((each for each in reversed(self.scripts) if each.prompt in text), None)
        return script.answer(request) if script else Say("Done.")


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def log_message(self, *arguments: object) -> None:
        """The scripts keep the requests that matter."""

    def do_POST(self) -> None:
        data, url = self.rfile.read(int(self.headers.get("Content-Length", 0))), urlsplit(self.path)
        protocol = next((each for end, each in PROTOCOLS.items() if url.path.endswith(end)), None)
        if protocol is None or url.netloc:
            self.send_error(404)
            return
        request = Request(json.loads(data))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in protocol(self.server.answer(request), request.body.get("model", "")):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if url.path.endswith("/chat/completions"):
            self.wfile.write(b"data: [DONE]\n\n")


@contextmanager
def playing(scripts: Sequence[Script]) -> Iterator[StandIn]:
    with StandIn(scripts) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
