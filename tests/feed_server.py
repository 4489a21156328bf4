"""A web server on loopback that serves feeds and receives webhooks.

with FeedServer() as server:
    url = server.publish("/news.xml", [{"id": "1", "title": "Rates fall", "text": "The bank cut rates."}])

The service reaches it only with `allowed_networks=LOOPBACK`.
"""

import hashlib
import threading
from contextlib import suppress
from email.message import Message
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

LOOPBACK = "127.0.0.1/32"
_RSS_TAGS = {"id": "guid", "title": "title", "text": "description", "url": "link", "date": "pubDate"}


def rss(items, title="Local news"):
    """Items are dicts with any of id, title, text (HTML), url and date, newest first."""
    elements = (
        "".join(f"<{_RSS_TAGS[name]}>{escape(value)}</{_RSS_TAGS[name]}>" for name, value in item.items())
        for item in items
    )
    body = "".join(f"<item>{element}</item>" for element in elements)
    return f'<rss version="2.0"><channel><title>{escape(title)}</title>{body}</channel></rss>'.encode()


class Received(NamedTuple):
    path: str
    headers: Message
    body: bytes


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Received(urlsplit(self.path).path, self.headers, body)
        self.server.requests.append(request)
        status, headers, content = self.server.routes.get(request.path, lambda _: (404, {}, b""))(request)
        self.send_response(status)
        length = {"Content-Length": len(content)} if isinstance(content, bytes) else {"Connection": "close"}
        for name, value in (length | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in [content] if isinstance(content, bytes) else content:
            self.wfile.write(chunk)

    do_GET = do_POST = do_PUT = answer  # noqa: N815

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass


class FeedServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, host="127.0.0.1", tls=None):
        super().__init__((host, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        self.routes, self.requests, self.closing = {}, [], threading.Event()

    def route(self, path, respond):
        """`respond` takes a `Received`, and gives a status, headers, and bytes or an iterator of them."""
        self.routes[path] = respond
        return self.url + path

    def serve(self, path, body=b"", status=200, **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.route(path, lambda _: (status, named, body))

    def publish(self, path, items, title="Local news"):
        """Serve an RSS feed that answers conditional requests, in place of what the path served before."""
        body = rss(items, title)
        headers = {"Content-Type": "application/rss+xml", "ETag": f'"{hashlib.sha256(body).hexdigest()}"'}

        def respond(request):
            unchanged = request.headers["If-None-Match"] == headers["ETag"]
            return (304, headers, b"") if unchanged else (200, headers, body)

        return self.route(path, respond)

    def drip(self, path):
        """Serve a body that never ends, though a byte of it comes every moment."""

        def spaces():
            while not self.closing.wait(0.05):
                yield b" "

        return self.route(path, lambda _: (200, {}, spaces()))

    def received(self, path):
        return [request for request in self.requests if request.path == path]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
