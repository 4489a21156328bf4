"""The models in memory, kept in step with the database.

Each use first reads what has changed, so feedback counts at once on every replica. A model is fitted
when a request needs it, or within a second by `refresh`, which also stores it for other processes.
"""

import logging
import threading
import time
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from app.domain.cursors import Selection
from app.domain.errors import Problem
from app.domain.profiles import Profile
from app.domain.streams import Stream
from app.encoder.cache import Embedder, encoders
from app.runtime.fitting import Fitter
from app.runtime.profile_index import ProfileIndex
from app.storage import models, profiles, streams
from app.storage.database import Database
from core.model import Model
from core.query.values import Subject
from core.rules import Rules
from core.scorer import Scorer
from core.verdicts import Filter

log = logging.getLogger(__name__)

BATCH_SIZE = 200
"""Models are read and stored this many at a time."""
MAX_RETRY_SECONDS = 30
"""A fit that fails is tried again at the next use, and then after pauses that double up to this."""


class ModelSnapshot(NamedTuple):
    """One consistent view: all of its models belong to the fitter's space."""

    fitter: Fitter
    scorer: Scorer
    profiles: ProfileIndex
    models: dict[int, Model | None]
    """Those of the profiles that were asked for by number."""
    state: Stream

    def filter(self, profile: Profile) -> Filter:
        return Filter(self.models[profile.number], profile.rules)


class _Failure(NamedTuple):
    attempts: int
    retry_at: float


class ModelCache:
    """A stream's profiles with their fitted models, stacked in a scorer."""

    def __init__(self, database: Database, stream: int) -> None:
        self._database, self._stream = database, stream
        self._lock = threading.Lock()
        self.fitter = Fitter(database, stream, 0, None)
        self.arriving: dict[int, Subject] = {}
        """By key, a batch that a first space is built from, until it is stored."""
        self._revision = self._deleted = 0
        self._profiles: dict[int, Profile] = {}
        self._rules: dict[int, Rules] = {}
        """Kept apart, so that a new index compiles only the rules that have changed."""
        self._models: dict[int, Model | None] = {}
        self._stale: set[int] = set()
        self._unsaved: set[int] = set()
        self._unstacked: dict[int, Model | None] = {}
        self._failures: dict[int, _Failure] = {}
        self._scorer = Scorer()
        self._index: ProfileIndex | None = None

    def __len__(self) -> int:
        return len(self._profiles)

    def has_failed(self, number: int) -> bool:
        """Whether a profile's latest fit failed."""
        return number in self._failures

    def is_behind(self, state: Stream) -> bool:
        """Whether `refresh` has anything to do."""
        known = self._revision, self._deleted, self.fitter.number, self.fitter.encoder
        has_work = self._stale or self._unsaved or self._failures
        return bool(has_work) or known != (
            state.revision,
            state.profiles_deleted,
            state.space,
            state.space_encoder,
        )

    def snapshot(self, numbers: Collection[int] | None = None) -> ModelSnapshot:
        """A view in which some profiles, by default all, reflect everything committed so far."""
        with self._lock:
            state = self._sync()
            self._fit_stale(list(self._stale if numbers is None else self._stale.intersection(numbers)))
            self._stack()
            self._index = self._index or ProfileIndex(self._profiles.values(), self._rules)
            asked = {number: self._models.get(number) for number in numbers or ()}
            return ModelSnapshot(self.fitter, self._scorer, self._index, asked, state)

    def refresh(self) -> bool:
        """Do a little of the work that requests would otherwise wait for. True if more is left."""
        with self._lock:
            self._sync()
            self._fit_stale(list(islice(self._stale, 10)))
            if not (more := bool(self._stale)):
                self._stack()
        return self.save(min_count=BATCH_SIZE if more else 1) or more

    def save(self, min_count: int = 1) -> bool:
        """Store a batch of the models fitted here, if there are enough of them."""
        with self._lock:
            numbers, fitter = list(islice(self._unsaved, BATCH_SIZE)), self.fitter
            if len(numbers) < min_count:
                return False
            self._unsaved.difference_update(numbers)
            fitted = [
                (self._profiles[number], model) for number in numbers if (model := self._models[number])
            ]
        packed = [fitter.packed(profile, model) for profile, model in fitted]
        with self._database.write(self._stream) as connection:
            models.save(connection, self._stream, packed)
        return True

    def _sync(self) -> Stream:
        with self._database.read() as connection:
            state = streams.read(connection, self._stream)
            if state.revision != self._revision:
                for profile in profiles.changed_since(connection, self._stream, self._revision):
                    self._update(profile)
            if state.profiles_deleted != self._deleted:
                for number in self._profiles.keys() - profiles.numbers(connection, Selection(self._stream)):
                    self._remove(number)
        self._revision, self._deleted = state.revision, state.profiles_deleted
        embedder = encoders.if_ready(state.space_encoder)
        if (state.space, embedder) != (self.fitter.number, self.fitter.embedder):
            self._enter_space(state.space, embedder)
        now = time.monotonic()
        self._stale.update(number for number, failure in self._failures.items() if failure.retry_at <= now)
        return state

    def _update(self, profile: Profile) -> None:
        known = self._profiles.get(profile.number)
        if profile.suspended:
            if known:
                self._remove(profile.number)
            return
        if known is None or (known.id, known.settings["rules"]) != (profile.id, profile.settings["rules"]):
            self._rules[profile.number], self._index = profile.rules, None
        if known is None or known.revision != profile.revision:
            self._profiles[profile.number] = profile
            self._stale.add(profile.number)
            self._unsaved.discard(profile.number)

    def _remove(self, number: int) -> None:
        del self._profiles[number], self._rules[number]
        self._models.pop(number, None)
        self._failures.pop(number, None)
        self._stale.discard(number)
        self._unsaved.discard(number)
        self._unstacked[number], self._index = None, None

    def _enter_space(self, number: int, embedder: Embedder | None) -> None:
        self.fitter, self._scorer = (
            Fitter(self._database, self._stream, number, embedder, self.arriving),
            Scorer(),
        )
        self._models, self._unstacked, self._unsaved, self._stale = {}, {}, set(), set(self._profiles)

    def _fit_stale(self, numbers: list[int]) -> None:
        for first in range(0, len(numbers), BATCH_SIZE):
            with self._database.read() as connection:
                stored = models.of_profiles(
                    connection, self.fitter.number, numbers[first : first + BATCH_SIZE]
                )
            for number in numbers[first : first + BATCH_SIZE]:
                profile = self._profiles[number]
                failure = self._failures.pop(number, None)
                model = self.fitter.restore(profile, stored.get(number)) or self._fit(profile, failure)
                self._models[number] = self._unstacked[number] = model
                self._stale.remove(number)

    def _stack(self) -> None:
        if self._unstacked:
            self._scorer, self._unstacked = self._scorer.changed(self._unstacked), {}

    def _fit(self, profile: Profile, failure: _Failure | None) -> Model | None:
        try:
            model = self.fitter.fit(profile)
        except Problem:
            raise
        except Exception:
            # One profile must not stop the stream for everyone.
            log.exception("Profile %s could not be fitted, and is tried again", profile.number)
            attempts = failure.attempts + 1 if failure else 1
            pause = min(2 ** min(attempts - 1, 10) - 1, MAX_RETRY_SECONDS)
            self._failures[profile.number] = _Failure(attempts, time.monotonic() + pause)
            return self._models.get(profile.number)
        self._unsaved.add(profile.number)
        return model
