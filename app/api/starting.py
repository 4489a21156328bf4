"""Answer 503 from the moment the port is bound until the real server takes it over.

This is imported before the heavy libraries, so it uses only the standard one.
"""

import json
import socket
import sys
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

RETRY_SECONDS = 2
_TIMEOUT_SECONDS = 5
_BACKLOG = 2048
# A script, since a meta refresh need not reload an address with a fragment, as the sign-in link has.
_PAGE = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Tamiz is starting</title>
<script>setTimeout(() => location.reload(), {seconds}000)</script>
<noscript><meta http-equiv="refresh" content="{seconds}"></noscript>
<body style="font-family: system-ui; max-width: 36rem; margin: 20vh auto; padding: 1rem">
<h1>Tamiz is starting</h1>
<p>It is waiting for {waiting_for}. This page reloads by itself.</p>
"""


class _Handler(BaseHTTPRequestHandler):
    server: StartingServer
    timeout = _TIMEOUT_SECONDS

    def _refuse(self) -> None:
        status, waiting_for = HTTPStatus.SERVICE_UNAVAILABLE, self.server.waiting_for
        if "text/html" in self.headers.get("Accept", ""):
            media_type = "text/html; charset=utf-8"
            body = _PAGE.format(seconds=RETRY_SECONDS, waiting_for=waiting_for)
        else:
            detail = f"Tamiz is starting, and is waiting for {waiting_for}. Try again shortly."
            problem = {"type": "about:blank", "title": status.phrase, "status": status, "detail": detail}
            media_type, body = "application/problem+json", json.dumps(problem | {"field": None})
        self.send_response_only(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body.encode())))
        self.send_header("Retry-After", str(RETRY_SECONDS))
        self.send_header("Cache-Control", "no-store")
        self.send_header("Connection", "close")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body.encode())
        self._discard_body()

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _refuse  # noqa: N815

    def _discard_body(self) -> None:
        """Closing with unread data resets the connection, and the client would lose the answer."""
        self.connection.shutdown(socket.SHUT_WR)
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while self.connection.recv(2**20) and time.monotonic() < deadline:
            pass

    def handle(self) -> None:
        with suppress(OSError):
            super().handle()

    def log_message(self, *_: object, **__: object) -> None:
        """Paths may hold tokens."""


def _listen(host: str, port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
        listener.listen(_BACKLOG)
    except OSError as error:
        sys.exit(f"Cannot listen on {host} port {port}: {error.strerror}. Choose another --port or --host.")
    listener.setblocking(False)
    return listener


class StartingServer(ThreadingTCPServer):
    """Holds the service's port, and tells every request what the start is waiting for."""

    daemon_threads = True

    def __init__(self, host: str, port: int) -> None:
        super().__init__((host, port), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = _listen(host, port)
        name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        self.url = f"http://{name}:{self.socket.getsockname()[1]}"
        self.waiting_for = "its libraries to load"
        threading.Thread(target=self.serve_forever, args=[0.05], name="starting", daemon=True).start()
        print(f"Tamiz is starting at {self.url}", flush=True)

    def hand_over(self) -> socket.socket:
        """Stop answering. New connections wait in the socket's backlog for the real server."""
        self.shutdown()
        return self.socket
