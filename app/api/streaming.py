"""Event streams as HTTP replies, and their end when the server stops."""

import signal
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import FrameType

from fastapi import FastAPI
from fastapi.sse import EventSourceResponse
from starlette.types import Receive, Scope, Send

from app.connectors.events import Listener, Streams


class EventStream(EventSourceResponse):
    def __init__(self, streams: Streams, listener: Listener) -> None:
        # The second header keeps nginx from holding events back.
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        super().__init__(streams.events(listener), headers=headers)
        self._place = streams.place_for(listener)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._place:
            await super().__call__(scope, receive, send)


def _close_on(stop: signal.Signals, streams: Streams) -> None:
    if callable(then := signal.getsignal(stop)):

        def close_first(number: int, frame: FrameType | None) -> None:
            streams.close()
            then(number, frame)

        signal.signal(stop, close_first)


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    """uvicorn waits for open replies before it tells the app that it stops, so streams heed the signal."""
    app.state.streams = Streams(app.state.engine)
    if threading.current_thread() is threading.main_thread():
        for stop in signal.SIGINT, signal.SIGTERM:
            _close_on(stop, app.state.streams)
    yield
