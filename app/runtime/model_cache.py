"""The models in memory, kept in step with the database.

Each use first reads what has changed, so feedback counts at once on every replica. A model is fitted
before feedback is answered, when a request needs it, or within a second by `refresh`, which also stores it
for other processes. Fitting and stacking happen outside the lock that every request takes.
"""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import batched, islice
from typing import NamedTuple

from app.domain.errors import Problem
from app.domain.profiles import Profile
from app.domain.streams import Stream
from app.encoder.cache import Embedder, encoders
from app.runtime.fitting import Fitter
from app.runtime.profile_cache import ProfileCache
from app.runtime.profile_index import ProfileIndex
from app.storage import models, streams
from app.storage.database import Database
from app.storage.models import StoredModel
from core.model import Model
from core.query.values import Subject
from core.scorer import Scorer
from core.verdicts import Filter

log = logging.getLogger(__name__)

BATCH_SIZE = 200
"""Models are read and stored this many at a time."""
MAX_RETRY_SECONDS = 30
"""A fit that fails is tried again at the next use, and then after pauses that double up to this."""
SAVE_DELAY_SECONDS = 15
"""Another label often follows, and storing a model takes the stream's write lock."""
LIVE_SECONDS = 10
"""Feedback waits for its fit only in a stream that has judged documents this recently."""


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


class _Fit(NamedTuple):
    revision: int
    model: Model | None


_NO_FIT = _Fit(-1, None)
_fitting_for_feedback = threading.Lock()
"""Fits side by side would take the interpreter from ingest, and finish no sooner."""


class ModelCache:
    """A stream's profiles with their fitted models, stacked in a scorer."""

    def __init__(self, database: Database, stream: int) -> None:
        self._database, self._stream = database, stream
        self._lock, self._stacking = threading.Lock(), threading.Lock()
        self._fitting: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
        self.fitter = Fitter(database, stream, 0, None)
        self.arriving: dict[int, Subject] = {}
        """By key, a batch that a first space is built from, until it is stored."""
        self._profile_cache = ProfileCache()
        self._profiles = self._profile_cache.by_number
        self._stacked: dict[int, _Fit] = {}
        self._unstacked: dict[int, _Fit] = {}
        self._stale: set[int] = set()
        """The profiles whose latest revision is not in the scorer."""
        self._unsaved: dict[int, float] = {}
        """When each model that was fitted here is due to be stored."""
        self._failures: dict[int, _Failure] = {}
        self._unanswered: dict[tuple[int, int], int] = {}
        """For a profile and a revision whose feedback is not answered yet, the revision before."""
        self._scorer = Scorer()
        self._judged_at = -float("inf")

    def __len__(self) -> int:
        return len(self._profiles)

    def has_failed(self, number: int) -> bool:
        """Whether a profile's latest fit failed."""
        return number in self._failures

    def is_behind(self, state: Stream) -> bool:
        """Whether `refresh` has anything to do."""
        has_work = self._stale or self._unstacked or self._unsaved or self._failures
        is_in_old_space = (self.fitter.number, self.fitter.encoder) != (state.space, state.space_encoder)
        return bool(has_work) or is_in_old_space or self._profile_cache.is_behind(state)

    def snapshot(self, numbers: Collection[int] | None = None) -> ModelSnapshot:
        """A view in which some profiles, by default all, reflect everything answered so far."""
        with self._lock:
            self._sync()
            needed = {number: self._answered(number) for number in self._stale}
            if numbers is None:
                self._judged_at = time.monotonic()
        while True:
            with self._lock:
                # Meanwhile another request may have found a new profile or space.
                stale = self._stale if numbers is None else self._stale.intersection(numbers)
                due = [n for n in stale if self._stacked.get(n, _NO_FIT).revision < needed.get(n, 0)]
                if not due and all(number in self._profiles for number in self._unstacked):
                    index = self._profile_cache.index()
                    asked = {number: self._stacked.get(number, _NO_FIT).model for number in numbers or ()}
                    return ModelSnapshot(self.fitter, self._scorer, index, asked, self._state)
            self._fit_all(due)
            self._stack()

    @contextmanager
    def fitted_on_exit(self, revisions: Mapping[int, tuple[int, int]]) -> Iterator[None]:
        """Make feedback wait for its fit, so that no ingest does. Enter before the commit, leave after it.

        `revisions` holds each profile's revision before the feedback and after it.
        """
        is_live = time.monotonic() - self._judged_at < LIVE_SECONDS
        held = {(number, after): before for number, (before, after) in revisions.items() if is_live}
        with self._lock:
            self._unanswered |= held
        try:
            yield
            if held:
                # The feedback is committed. Whoever next needs the model meets the problem again.
                with suppress(Problem), _fitting_for_feedback:
                    with self._lock:
                        self._sync()
                    self._fit_all(list(revisions), save_at=time.monotonic() + SAVE_DELAY_SECONDS)
                    self._stack()
        finally:
            with self._lock:
                for key in held:
                    self._unanswered.pop(key, None)

    def refresh(self) -> bool:
        """Do a little of the work that requests would otherwise wait for. True if more is left."""
        with self._lock:
            self._sync()
            unfitted = (n for n in self._stale if self._latest(n).revision < self._answered(n))
            numbers = list(islice(unfitted, 11))
        self._fit_all(numbers[:10])
        if not (more := len(numbers) > 10):
            self._stack()
        return self.save(BATCH_SIZE if more else 1, due_by=time.monotonic()) or more

    def save(self, min_count: int = 1, due_by: float = float("inf")) -> bool:
        """Store a batch of the models fitted here, if there are enough of them."""
        with self._lock:
            fitter = self.fitter
            numbers = list(islice((n for n, at in self._unsaved.items() if at <= due_by), BATCH_SIZE))
            if len(numbers) < min_count:
                return False
            for number in numbers:
                del self._unsaved[number]
            fitted = [
                (self._profiles[number], model) for number in numbers if (model := self._latest(number).model)
            ]
        packed = [fitter.packed(profile, model) for profile, model in fitted]
        with self._database.write(self._stream) as connection:
            models.save(connection, self._stream, packed)
        return True

    def _latest(self, number: int) -> _Fit:
        return self._unstacked.get(number) or self._stacked.get(number, _NO_FIT)

    def _answered(self, number: int) -> int:
        """The latest revision of a profile that somebody may have been told of."""
        revision = self._profiles[number].revision
        while (number, revision) in self._unanswered:
            revision = self._unanswered[number, revision]
        return revision

    def _sync(self) -> None:
        with self._database.read() as connection:
            state = streams.read(connection, self._stream)
            revised, removed = self._profile_cache.sync(connection, state)
        self._state = state
        self._stale |= revised
        for number in revised | removed:
            self._unsaved.pop(number, None)
        for number in removed:
            self._remove(number)
        embedder = encoders.if_ready(state.space_encoder)
        if (state.space, embedder) != (self.fitter.number, self.fitter.embedder):
            self._enter_space(state.space, embedder)
        now = time.monotonic()
        for number, failure in self._failures.items():
            if failure.retry_at <= now and number not in self._stale:
                self._stacked[number] = self._latest(number)._replace(revision=_NO_FIT.revision)
                self._stale.add(number)

    def _remove(self, number: int) -> None:
        self._stacked.pop(number, None)
        self._fitting.pop(number, None)
        self._failures.pop(number, None)
        self._stale.discard(number)
        self._unstacked[number] = _NO_FIT

    def _enter_space(self, number: int, embedder: Embedder | None) -> None:
        self.fitter, self._scorer = (
            Fitter(self._database, self._stream, number, embedder, self.arriving),
            Scorer(),
        )
        self._stacked, self._unstacked, self._unsaved, self._stale = {}, {}, {}, set(self._profiles)

    def _fit_all(self, numbers: list[int], save_at: float = 0) -> None:
        fitter = self.fitter
        for batch in batched(numbers, BATCH_SIZE):
            with self._database.read() as connection:
                stored = models.of_profiles(connection, fitter.number, batch)
            for number in batch:
                with self._fitting[number]:
                    self._fit(fitter, number, stored.get(number), save_at)

    def _fit(self, fitter: Fitter, number: int, stored: StoredModel | None, save_at: float) -> None:
        with self._lock:
            profile, latest = self._profiles.get(number), self._latest(number)
        if profile is None or latest.revision == profile.revision or fitter is not self.fitter:
            return
        restored, has_failed = fitter.restore(profile, stored), False
        try:
            model = restored or fitter.fit(profile)
        except Problem:
            raise
        except Exception:
            # One profile must not stop the stream for everyone.
            log.exception("Profile %s could not be fitted, and is tried again", number)
            model, has_failed = latest.model, True
        with self._lock:
            if fitter is not self.fitter or number not in self._profiles:
                return
            self._unstacked[number], failure = _Fit(profile.revision, model), self._failures.pop(number, None)
            if has_failed:
                attempts = failure.attempts + 1 if failure else 1
                pause = min(2 ** min(attempts - 1, 10) - 1, MAX_RETRY_SECONDS)
                self._failures[number] = _Failure(attempts, time.monotonic() + pause)
            elif not restored and self._profiles[number].revision == profile.revision:
                self._unsaved[number] = save_at

    def _stack(self) -> None:
        with self._stacking:
            with self._lock:
                before, fits = self._scorer, dict(self._unstacked)
            if not fits:
                return
            after = before.changed({number: fit.model for number, fit in fits.items()})
            with self._lock:
                if self._scorer is not before:
                    return
                self._scorer = after
                for number, fit in fits.items():
                    if self._unstacked[number] is fit:
                        del self._unstacked[number]
                    if profile := self._profiles.get(number):
                        self._stacked[number] = fit
                        (self._stale.discard if fit.revision == profile.revision else self._stale.add)(number)
