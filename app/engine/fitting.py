"""Fit a profile's model: a pure function of its settings, its labels, its trained version and the space."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from app.engine.encoding import Encoded, encode_stored
from app.problems import Unavailable
from app.schemas.profiles import ProfileSettings
from app.storage import implied, installation, jobs, labels, models, spaces
from app.storage.database import Database
from app.storage.documents import DAY
from app.storage.models import StoredModel
from app.storage.packing import DamagedError, pack, unpack
from app.storage.profiles import Profile
from core.arrays import Floats, Ints, within
from core.context import ContextVectors
from core.implied import IMPLIED_WEIGHT
from core.models.base import Learner, Lessons, Model, Origin
from core.models.catalog import LEARNERS, METHODS, MODELS
from core.space import Space

log = logging.getLogger(__name__)

CACHED_DOCUMENTS = 15_000
"""The labelled documents of the profiles fitted last stay encoded, so one more label reads one more."""
FAINTEST = 1e-3
NOTHING_TO_GO_ON = (
    "It has nothing to go on. Give it a description or an example, or mark a document relevant."
)


@contextmanager
def _rebuilt_if_damaged(database: Database) -> Iterator[None]:
    try:
        yield
    except DamagedError as error:
        with database.write() as connection:
            jobs.add(connection, "reindex", installation.read(connection).last_arrival)
        raise Unavailable("The stored space is damaged and is being rebuilt. Try again shortly.") from error


def load_space(database: Database, number: int) -> Space:
    if number == 0:
        return Space.empty()
    with _rebuilt_if_damaged(database):
        space = Space.from_arrays(dict(spaces.Stored(database, number, "space")))
    space.context = cache(partial(_load_context, database, number))
    return space


def _load_context(database: Database, number: int) -> ContextVectors:
    arrays = spaces.Stored(database, number, "finished") or spaces.Stored(database, number, "checkpoint")
    with _rebuilt_if_damaged(database):
        return ContextVectors.from_arrays(arrays)


def shortfall(kind: str, counts: labels.Counts) -> str | None:
    """What a method still needs before it can be trained."""
    method = METHODS[kind]
    if counts.relevant >= method.least_relevant and counts.irrelevant >= method.least_irrelevant:
        return None
    return (
        f"{kind} needs at least {method.least_relevant} relevant and {method.least_irrelevant} irrelevant "
        f"labels; the profile has {counts.relevant} and {counts.irrelevant}. Give more feedback first."
    )


def untrained_kind(asked: str, space: int) -> str:
    """The model that serves where no trained version does."""
    return asked if space and asked in LEARNERS else "adaptive"


def written(settings: ProfileSettings) -> list[tuple[str, Origin]]:
    """The description and the examples."""
    texts = [
        (settings.description or "", Origin.DESCRIPTION),
        *((text, Origin.EXAMPLE) for text in settings.examples),
    ]
    return [(text, origin) for text, origin in texts if text.strip()]


class Taught(NamedTuple):
    lessons: Lessons
    numbers: Ints
    """Each lesson's document, or -1 - its place in `written`."""
    counts: labels.Counts


def _from_writing(space: Space, texts: tuple[tuple[str, Origin], ...]) -> Taught:
    own = Encoded.of(space, range(-1, -1 - len(texts), -1), [("", text) for text, _ in texts])
    origins = np.array([origin for _, origin in texts], int)
    lessons = Lessons(own.vectors, np.ones(len(own), bool), np.ones(len(own)), origins, own.keys)
    return Taught(lessons, own.numbers, labels.Counts())


class Fitter:
    """Fits models in one space."""

    def __init__(self, database: Database, number: int, space: Space) -> None:
        self._database, self.number, self.space = database, number, space
        self._encoded: LRUCache[int, Encoded] = LRUCache(
            CACHED_DOCUMENTS, getsizeof=lambda encoded: min(len(encoded) + 5, CACHED_DOCUMENTS)
        )
        self._versions: LRUCache[tuple[int, int], tuple[str, Learner]] = LRUCache(16)
        self._written = lru_cache(8)(partial(_from_writing, space))
        self._caching = threading.Lock()

    def _stored(self, profile: int, numbers: Ints) -> Encoded:
        with self._caching:
            known = self._encoded.get(profile)
        encoded = encode_stored(self._database, self.space, numbers, known)
        with self._caching:
            self._encoded[profile] = encoded
        return encoded

    def _faded(self, given_at: Floats, half_life_days: float | None) -> Floats:
        """Age stops at the space's clock, and at the latest label: time alone never silences a profile."""
        if half_life_days is None or not len(given_at):
            return np.ones(len(given_at))
        ages = np.maximum(min(self.space.clock, given_at.max()) - given_at, 0) / DAY
        weights: Floats = np.maximum(0.5 ** (ages / half_life_days), FAINTEST)
        return weights

    def _judged(self, profile: Profile, settings: ProfileSettings) -> Taught:
        """The lessons that are stored documents: labelled ones, and the implied ones that have no label."""
        with self._database.read() as connection:
            given = labels.in_force(connection, profile.number)
            frozen = implied.of_profile(connection, profile.number) if profile.implied_at else {}
        encoded = self._stored(
            profile.number, np.union1d(given.documents, [*frozen]) if frozen else given.documents
        )
        # A document may go between the reads. Its profile then changes, and is fitted again.
        rows, places = within(given.documents, encoded.numbers), within(encoded.numbers, given.documents)
        relevant, weights = np.full(len(encoded), any(frozen.values())), np.full(len(encoded), IMPLIED_WEIGHT)
        origins = np.full(len(encoded), Origin.IMPLIED)
        relevant[rows], origins[rows] = given.relevant[places], Origin.LABEL
        weights[rows] = self._faded(given.given_at[places], settings.half_life_days)
        counts = labels.Counts(int(relevant[rows].sum()), int((~relevant[rows]).sum()))
        return Taught(
            Lessons(encoded.vectors, relevant, weights, origins, encoded.keys), encoded.numbers, counts
        )

    def taught(self, profile: Profile | None, settings: ProfileSettings) -> Taught:
        """The lessons of some settings, with a profile's labels or with none."""
        texts, judged = written(settings), profile and self._judged(profile, settings)
        if judged and not texts:
            return judged
        own = self._written(tuple(texts))
        if not judged:
            return own
        return Taught(
            judged.lessons.joined(own.lessons), np.append(judged.numbers, own.numbers), judged.counts
        )

    def _trained(self, profile: int, version: int) -> tuple[str, Learner] | None:
        with self._caching:
            if (profile, version) not in self._versions:
                with self._database.read() as connection:
                    stored = models.version_arrays(connection, profile, version)
                if stored is None:
                    return None
                self._versions[profile, version] = stored[0], METHODS[stored[0]].load(stored[1]).fit
            return self._versions[profile, version]

    def learner(self, profile: Profile | None, settings: ProfileSettings, counts: labels.Counts) -> Learner:
        """`adaptive` stands in wherever the model that was asked for cannot serve yet."""
        trained = None
        if profile and profile.version:
            try:
                trained = self._trained(profile.number, profile.version)
            except DamagedError:
                log.error("The version of profile %s is damaged, so adaptive stands in", profile.number)
        if trained and not shortfall(trained[0], counts):
            return trained[1]
        return LEARNERS[untrained_kind(settings.model, self.number)]

    def fit_draft(self, profile: Profile | None, settings: ProfileSettings) -> Model | None:
        """None when there is nothing to go on."""
        lessons, _, counts = self.taught(profile, settings)
        if not np.diff(lessons.documents.counts.starts)[lessons.relevant].any():
            return None
        return self.learner(profile, settings, counts)(self.space, lessons, settings.to_goal())

    def fit(self, profile: Profile) -> Model | None:
        return self.fit_draft(profile, ProfileSettings.model_validate(profile.settings))

    def packed(self, profile: Profile, model: Model) -> StoredModel:
        return StoredModel(profile.number, self.number, profile.revision, model.name, pack(model.to_arrays()))

    def restore(self, profile: Profile, stored: StoredModel | None) -> Model | None:
        """The stored model, if it is whole and up to date."""
        if stored is None or stored.revision != profile.revision:
            return None
        try:
            return MODELS[stored.kind].from_arrays(unpack(stored.arrays), self.space)
        except DamagedError:
            log.error("The stored model of profile %s is damaged, so it is fitted again", profile.number)
            return None
