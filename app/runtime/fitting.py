"""Fit a profile's model: a pure function of its settings, its labels, its trained version and the space."""

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import cycle
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from app.domain.content import subjects_of
from app.domain.errors import Unavailable
from app.domain.labels import Counts
from app.domain.profiles import Profile, ProfileSettings
from app.encoder.cache import Embedder
from app.runtime.profile_texts import encode_writing, written
from app.runtime.vectorizer import Encoded, Vectorizer, live_documents
from app.storage import implicit_labels, jobs, labels, models, spaces, streams
from app.storage.database import Database
from app.storage.models import StoredModel
from app.storage.packing import DamagedError, pack, unpack
from core.arrays import Flags, Floats, Ints, within
from core.decision import Goal
from core.features.random_indexing import ContextVectors
from core.hyperparameters import HAND_SET
from core.linear import Linear
from core.model import Learner, Model
from core.models.catalog import LEARNERS, LOADERS, METHODS, serving_model
from core.models.trained import Trained
from core.query.percolator import Percolator
from core.query.values import Subject
from core.rate import DAY
from core.rules import Rules
from core.space import Space
from core.training_set import Origin, TrainingSet

log = logging.getLogger(__name__)

CACHED_DOCUMENTS = 15_000
"""The labelled documents of the profiles fitted last stay encoded, so one more label reads one more."""
CACHED_VERSIONS = 256
MIN_WEIGHT = 1e-3
NOTHING_TO_GO_ON = (
    "It has nothing to go on. Give it a description or an example, or mark a document relevant. "
    "To deliver every mention, put a query in rules.always: the other rules only hold documents back."
)


@contextmanager
def _rebuilt_if_damaged(database: Database, stream: int) -> Iterator[None]:
    try:
        yield
    except DamagedError as error:
        with database.write(stream) as connection:
            jobs.add_reindex(connection, streams.read(connection, stream))
        raise Unavailable("The stored space is damaged and is being rebuilt. Try again shortly.") from error


def load_space(database: Database, stream: int, number: int, embedder: Embedder | None) -> Space:
    if number == 0:
        return Space.empty(embedder.width if embedder else 0)
    if not (arrays := spaces.Stored(database, stream, number, "space")):
        raise Unavailable("A new space was published while this one was being read. Try again.")
    with _rebuilt_if_damaged(database, stream):
        space = Space.from_arrays(dict(arrays), with_encoder=embedder is not None)
    space.context = cache(partial(_load_context, database, stream, number))
    return space


def _load_context(database: Database, stream: int, number: int) -> ContextVectors:
    stored = partial(spaces.Stored, database, stream, number)
    if not (arrays := stored("finished") or stored("checkpoint")):
        raise Unavailable("A new space was published while this one was in use. Try again.")
    with _rebuilt_if_damaged(database, stream):
        return ContextVectors.from_arrays(arrays)


def shortfall(kind: str, counts: Counts) -> str | None:
    """What a method still needs before it can be trained."""
    method = METHODS[kind]
    if method.can_train(*counts):
        return None
    return (
        f"{kind} needs at least {method.min_relevant} relevant and {method.min_irrelevant} irrelevant "
        f"labels; the profile has {counts.relevant} and {counts.irrelevant}. Give more feedback first."
    )


class _Version(NamedTuple):
    number: int
    kind: str
    trained: Trained


class Examples(NamedTuple):
    training: TrainingSet
    numbers: Ints
    """Each training example's document, or -1 - its place in `written`."""
    counts: Counts


def _from_writing(vectorizer: Vectorizer, description: str | None, examples: tuple[str, ...]) -> Examples:
    training = encode_writing(vectorizer.space, vectorizer.embedder, written(description, examples))
    return Examples(training, -1 - np.arange(len(training)), Counts())


def _passing(vectorizer: Vectorizer, arriving: Mapping[int, Subject], rules: Rules) -> Flags:
    """Which documents of the space's sample pass some rules. Those no longer stored do as the others do."""
    space = vectorizer.space
    keys = dict(zip(space.sample_numbers.tolist(), space.sample_keys.tolist(), strict=True))
    allowed, waiting = Percolator.of([rules.allowed()]), dict(arriving)
    passes = dict(zip(waiting, allowed.match(list(waiting.values()))[:, 0], strict=True))
    for found in live_documents(vectorizer.database, np.sort(space.sample_numbers)):
        passes.update(
            zip(map(keys.__getitem__, found), allowed.match(subjects_of(found.values()))[:, 0], strict=True)
        )
    others = cycle(passes.values() or [True])
    return np.array(
        [passes[key] if key in passes else next(others) for key in space.sample_keys.tolist()], np.bool_
    )


class Fitter:
    """Fits models in one space, with its encoder or without."""

    def __init__(
        self,
        database: Database,
        stream: int,
        number: int,
        embedder: Embedder | None,
        arriving: Mapping[int, Subject] = MappingProxyType({}),
    ) -> None:
        """`arriving` holds, by key, the documents of the sample that are not stored yet."""
        self._database, self.number, self.embedder = database, number, embedder
        self.space = load_space(database, stream, number, embedder)
        self.encoder = embedder.name if embedder else None
        self.vectorizer = Vectorizer(database, self.space, embedder)
        self._encoded: LRUCache[int, Encoded] = LRUCache(
            CACHED_DOCUMENTS, getsizeof=lambda encoded: min(len(encoded) + 5, CACHED_DOCUMENTS)
        )
        self._versions: LRUCache[int, _Version] = LRUCache(CACHED_VERSIONS)
        self._written = lru_cache(8)(partial(_from_writing, self.vectorizer))
        self._passing = lru_cache(256)(partial(_passing, self.vectorizer, arriving))
        self._caching = threading.Lock()

    @property
    def cached_documents(self) -> int:
        return len(self.space.sample) + int(self._encoded.currsize)

    def _stored(self, profile: int, numbers: Ints) -> Encoded:
        with self._caching:
            known = self._encoded.get(profile)
        encoded = self.vectorizer.stored(numbers, known)
        with self._caching:
            self._encoded[profile] = encoded
        return encoded

    def _faded(self, given_at: Floats, half_life_days: float | None) -> Floats:
        """Age stops at the space's clock, and at the latest label: time alone never silences a profile."""
        if half_life_days is None or not len(given_at):
            return np.ones(len(given_at))
        ages = np.maximum(min(self.space.clock, float(given_at.max())) - given_at, 0) / DAY
        weights: Floats = 0.5 ** (ages / half_life_days)
        return weights

    def _judged(self, profile: Profile, settings: ProfileSettings) -> Examples:
        """The stored documents that have a label, or else an implicit one."""
        with self._database.read() as connection:
            given = labels.in_force(connection, profile.number)
            frozen = implicit_labels.of_profile(connection, profile.number) if profile.implied_at else {}
        encoded = self._stored(
            profile.number, np.union1d(given.documents, [*frozen]) if frozen else given.documents
        )
        # A document may go between the reads. Its profile then changes, and is fitted again.
        rows, places = within(given.documents, encoded.numbers), within(encoded.numbers, given.documents)
        relevant, weights = (
            np.full(len(encoded), any(frozen.values())),
            np.full(len(encoded), HAND_SET.implicit_weight),
        )
        origins = np.full(len(encoded), Origin.IMPLICIT)
        relevant[rows], origins[rows] = given.relevant[places], Origin.LABEL
        faded = self._faded(given.given_at[places], settings.half_life_days)
        weights[rows] = np.maximum(given.weights[places] * faded, MIN_WEIGHT)
        counts = Counts(int(relevant[rows].sum()), int((~relevant[rows]).sum()))
        return Examples(
            TrainingSet(encoded.vectors, relevant, weights, origins, encoded.keys), encoded.numbers, counts
        )

    def examples(self, profile: Profile | None, settings: ProfileSettings) -> Examples:
        """The training set of some settings, with a profile's labels or with none."""
        judged = profile and self._judged(profile, settings)
        if judged and not (settings.description or settings.examples):
            return judged
        own = self._written(settings.description, tuple(settings.examples))
        if not judged:
            return own
        return Examples(
            judged.training.joined(own.training), np.append(judged.numbers, own.numbers), judged.counts
        )

    def goal(self, settings: ProfileSettings) -> Goal:
        goal, rules = settings.to_goal(), settings.to_rules()
        return (
            replace(goal, eligible=self._passing(rules))
            if rules.restricts and goal.kind != "balanced"
            else goal
        )

    def _version(self, profile: Profile) -> _Version | None:
        """The trained version that the profile has chosen, if it is still stored and whole."""
        if not profile.version:
            return None
        with self._caching:
            if (known := self._versions.get(profile.number)) and known.number == profile.version:
                return known
        try:
            with self._database.read() as connection:
                stored = models.version_arrays(connection, profile.number, profile.version)
        except DamagedError:
            log.error("The version of profile %s is damaged, so adaptive stands in", profile.number)
            return None
        if stored is None:
            return None
        kind, arrays = stored
        version = _Version(profile.version, kind, METHODS[kind].load(arrays))
        with self._caching:
            self._versions[profile.number] = version
        return version

    def learner(self, profile: Profile | None, settings: ProfileSettings, counts: Counts) -> Learner:
        version = self._version(profile) if profile else None
        kind = serving_model(
            settings.model, version.kind if version else None, counts, has_space=self.number > 0
        )
        return version.trained.fit if version and kind == version.kind else LEARNERS[kind]

    def fit_draft(self, profile: Profile | None, settings: ProfileSettings) -> Model | None:
        """None when there is nothing to go on."""
        training, _, counts = self.examples(profile, settings)
        if not np.diff(training.documents.counts.starts)[training.relevant].any():
            return None
        return self.learner(profile, settings, counts)(self.space, training, self.goal(settings))

    def fit(self, profile: Profile) -> Model | None:
        return self.fit_draft(profile, ProfileSettings.model_validate(profile.settings))

    def packed(self, profile: Profile, model: Model) -> StoredModel:
        return StoredModel(profile.number, self.number, profile.revision, model.name, pack(model.to_arrays()))

    def restore(self, profile: Profile, stored: StoredModel | None) -> Model | None:
        """The stored model, if it is whole and up to date."""
        if stored is None or stored.revision != profile.revision:
            return None
        try:
            arrays = unpack(stored.arrays)
        except DamagedError:
            log.error("The stored model of profile %s is damaged, so it is fitted again", profile.number)
            return None
        if stored.kind in METHODS:
            version = self._version(profile)
            return version.trained.restore(arrays) if version else None
        model = LOADERS[stored.kind](arrays, self.space)
        # It may have been fitted before the encoder was turned off, or by a replica that lacks it.
        fits = not isinstance(model, Linear) or len(model.dense_weights) == self.space.dense_blocks[-1].stop
        return model if fits else None
