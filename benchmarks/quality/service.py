"""Tamiz as the protocols drive it: a real service on an empty data folder."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from app.connectors.files.records import Record
from benchmarks.quality.protocols import BATCH_SIZE, Labels
from core.arrays import Flags, Floats, Ints
from tests.services import Api, Service

FIRST_DAY = datetime(2020, 1, 1, tzinfo=UTC)
REQUEST = 500


class Tamiz:
    def __init__(self, api: Api, records: Sequence[Record]) -> None:
        self._api, self._records = api, records
        self._profiles: list[str] = []

    def _documents(self, places: Ints) -> list[dict[str, str]]:
        return [
            {
                "id": str(place),
                "title": self._records[place].title,
                "text": self._records[place].text,
                "published": (FIRST_DAY + timedelta(days=place / BATCH_SIZE)).isoformat(),
            }
            for place in places.tolist()
        ]

    def create(self, profile: str, settings: Mapping[str, Any]) -> None:
        self._api.profile(profile, **settings)
        self._profiles.append(profile)

    def arrive(self, places: Ints) -> dict[str, Flags]:
        results = [
            result for batch in batched(self._documents(places), REQUEST) for result in self._api.post(*batch)
        ]
        self._api.settle()
        matched = [{match["profile"] for match in result["matches"]} for result in results]
        return {profile: np.array([profile in some for some in matched]) for profile in self._profiles}

    def teach(self, labels: Labels) -> None:
        feedback = [
            {"profile": profile, "document": str(place), "relevant": yes}
            for profile, verdicts in labels.items()
            for place, yes in verdicts.items()
        ]
        for batch in batched(feedback, REQUEST):
            results = self._api.call("POST", "/feedback/batch", {"feedback": batch})["results"]
            assert not any("error" in result for result in results), results
        self._api.settle()

    def classify(self, profile: str, places: Ints) -> Flags:
        return np.array(self._api.delivers(profile, *self._documents(places)))

    def scores(self, profiles: Sequence[str], places: Ints) -> Floats:
        """One row a profile."""
        body = {"documents": self._documents(places), "profiles": profiles}
        results = self._api.call("POST", "/score", body)["results"]
        by_profile = [{entry["profile"]: entry["score"] for entry in result["scores"]} for result in results]
        return np.array([[scores[profile] for scores in by_profile] for profile in profiles])

    def queue(self, profile: str, limit: int) -> list[int]:
        items = self._api.get(f"/profiles/{profile}/queue", limit=limit)["items"]
        return [int(item["document"]["id"]) for item in items]


@contextmanager
def tamiz(records: Sequence[Record]) -> Iterator[Tamiz]:
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), encoder="auto") as service:
        service.api.settle(600)
        service.api.http.timeout = None
        yield Tamiz(service.api, records)
        assert not service.api.get("/jobs", state="failed")["items"]
