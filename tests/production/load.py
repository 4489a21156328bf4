"""Clients that keep a deployment busy, and remember all that it acknowledged."""

import json
import random
import threading
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle

import httpx
import nats.errors

from tests import news
from tests.services import wait_until

MAX_ROUNDS = 5000
PAUSE_SECONDS = 0.15
STREAMS = ("default", "one", "two")
STREAM_OF = dict(zip(news.TOPICS, cycle(STREAMS)))
"""Each topic has a profile, on one of the streams."""


def every_item(call, path, after=None):
    """Follow a list from a cursor to its end, and give the items and the new cursor."""
    items = []
    while True:
        page = call("GET", path, limit=1000, **{"after": after} if after else {})
        items, after = items + page["items"], page["cursor"]
        if not page["more"]:
            return items, after


class Load:
    """Each client repeats a request until it is acknowledged, so the right final state is known."""

    def __init__(self, apis, nats_server, seed):
        self._apis, self._nats, self._rng = apis, nats_server, random.Random(seed)
        self._stopping, self._threads = threading.Event(), ThreadPoolExecutor(8)
        self.texts, self.posted, self.streamed, self.labels = {}, defaultdict(list), set(), {}
        self.told, self.polled = defaultdict(set), defaultdict(list)
        self.refusals, self._cursors = Counter(), {}

    def call(self, method, path, body=None, **params):
        def answered():
            with suppress(httpx.TransportError):
                response = self._rng.choice(self._apis).request(method, path, body, **params)
                if response.is_success:
                    return response
                self.refusals[response.status_code] += 1
                assert response.status_code in (500, 503), response.text
            return None

        return wait_until(answered, 300).json()

    def _stories(self, name, round, count):
        topics = self._rng.choices(list(news.TOPICS), k=count)
        return [news.story(topic, f"{name}-{round}-{place}") for place, topic in enumerate(topics)]

    def _note(self, stream, stories, results):
        for story, result in zip(stories, results, strict=True):
            self.texts[story["id"]] = stream, story["text"]
            self.posted[stream].append(story["id"])
            for match in result["matches"]:
                self.told[match["profile"]].add(story["id"])

    def post_batch(self, round):
        stories, stream = self._stories("batch", round, 8), STREAMS[round % len(STREAMS)]
        self._note(
            stream,
            stories,
            self.call("POST", "/documents/batch", {"documents": stories}, stream=stream)["results"],
        )

    def post_one(self, round):
        stories, stream = self._stories("one", round, 1), self._rng.choice(STREAMS)
        self._note(stream, stories, [self.call("POST", "/documents", stories[0], stream=stream)])

    def label(self, _):
        topic = self._rng.choice(list(news.TOPICS))
        id = self._rng.choice(self.posted[STREAM_OF[topic]])
        relevant = None if self._rng.random() < 0.1 else id.startswith(topic)
        self.call("POST", "/feedback", {"profile": topic, "document": id, "relevant": relevant})
        self.labels[topic, id] = relevant

    def publish(self, round):
        stories, stream = self._stories("stream", round, 6), self._rng.choice(STREAMS)
        headers = {} if stream == "default" else {"Tamiz-Stream": stream} | self._apis[0].headers

        def published():
            with suppress(nats.errors.Error, OSError):
                self._nats.publish([json.dumps(story).encode() for story in stories], headers)
                return True

        wait_until(published, 300)
        self.texts.update({story["id"]: (stream, story["text"]) for story in stories})
        self.streamed.update(story["id"] for story in stories)

    def poll(self, round):
        topic = list(news.TOPICS)[round % len(news.TOPICS)]
        path = f"/profiles/{topic}/matches"
        items, self._cursors[topic] = every_item(self.call, path, self._cursors.get(topic))
        self.polled[topic] += [item["document"]["id"] for item in items]

    def ask_for_job(self, round):
        if round % 40 == 0 and not self.call("GET", "/jobs", state="active")["items"]:
            self.call("POST", "/jobs", {"kind": "reindex", "stream": self._rng.choice(STREAMS)})

    def _repeat(self, client):
        for round in range(1, MAX_ROUNDS):
            if self._stopping.wait(PAUSE_SECONDS):
                return
            client(round)

    def make_profiles(self):
        for stream in STREAMS:
            self.call("PUT", f"/streams/{stream}")
        for topic, words in news.TOPICS.items():
            self.call("PUT", f"/profiles/{topic}", {"description": words, "stream": STREAM_OF[topic]})

    def __enter__(self):
        self.make_profiles()
        for round in range(-len(STREAMS), 0):
            self.post_batch(round)
        clients = [self.post_batch, self.post_one, self.label, self.poll, self.ask_for_job]
        clients += [self.publish] if self._nats else []
        self._clients = [self._threads.submit(self._repeat, client) for client in clients]
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._threads.shutdown()
        for client in self._clients:
            client.result()
