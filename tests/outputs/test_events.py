import asyncio

from app.connectors import events
from app.domain.cursors import Selection
from app.services import auth, match_log
from tests.outputs.stories import RATES, WHEAT, about_rates


def test_a_quiet_stream_is_kept_alive_without_reading_its_matches(api, monkeypatch):
    api.profile("rates", examples=[RATES])
    reads, read = [], match_log.read
    (caller,) = auth.callers(api.database, [api.key])
    listener = events.listener_for(api.database, caller, Selection(user="default"), None)
    monkeypatch.setattr(events, "KEEP_ALIVE_SECONDS", 0.1)
    monkeypatch.setattr(events, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(match_log, "read", lambda *arguments: reads.append(1) or read(*arguments))

    async def listen():
        hub = events.EventHub(api.database, api.settings)
        with hub.registered(listener):
            chunks = hub.events(listener)
            assert b"id: 0" in await anext(chunks)
            api.post(WHEAT)
            assert [await anext(chunks) for _ in range(2)] == [b": keep-alive\n\n"] * 2
            assert len(reads) == 1
            api.post(*about_rates("a"))
            while b"event: match" not in await anext(chunks):
                pass

    asyncio.run(asyncio.wait_for(listen(), 30))
