"""Event streams as HTTP replies, and their end when the server stops."""

import signal
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import FrameType

from fastapi import FastAPI
from fastapi.sse import EventSourceResponse
from starlette.types import Receive, Scope, Send

from app.connectors.events import EventHub, Listener


class EventStream(EventSourceResponse):
    def __init__(self, hub: EventHub, listener: Listener) -> None:
        # The second header keeps nginx from holding events back.
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        super().__init__(hub.events(listener), headers=headers)
        self._registration = hub.registered(listener)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._registration:
            await super().__call__(scope, receive, send)


def _close_on(stop: signal.Signals, hub: EventHub) -> None:
    if callable(then := signal.getsignal(stop)):

        def close_first(number: int, frame: FrameType | None) -> None:
            hub.close()
            then(number, frame)

        signal.signal(stop, close_first)


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    """uvicorn waits for open replies before it tells the app that it stops, so streams heed the signal."""
    app.state.hub = EventHub(app.state.database, app.state.settings)
    if threading.current_thread() is threading.main_thread():
        for stop in signal.SIGINT, signal.SIGTERM:
            _close_on(stop, app.state.hub)
    yield
