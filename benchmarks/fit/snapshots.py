"""Replay episodes, and record what the calibrator saw beside what the profile would have found."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from app.connectors.files.records import Record
from app.evaluation.stream import Trainer
from benchmarks.fit import episodes, streams
from benchmarks.fit.episodes import Person
from benchmarks.fit.streams import RandomStream
from benchmarks.quality.in_process import Embed, InProcess, no_encoder
from core.arrays import Flags, Floats, Ints
from core.calibration import Calibrator
from core.decision import Decision, Goal
from core.evidence import Evidence
from core.hyperparameters import Fitted
from core.model import Model
from core.models.adaptive import Fit
from core.models.published import Margins
from core.space import Space
from core.training_set import TrainingSet
from core.vectors import Vectors

ROWS, RELEVANT_ROWS = 112, 32
PUBLISHED, PUBLISHED_PROFILES = ("centroid", "rbf", "centroid", "pheromone"), 14


class Snapshot(NamedTuple):
    corpora: frozenset[str]
    start: str
    evidence: Evidence
    scores: Floats
    """The components' scores for `ROWS` tested documents."""
    relevant: Flags
    weights: Floats
    """The share of all tested documents that each row stands for."""


def _rows(truth: Flags, margins: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """A stratified sample of the tested documents, in which the irrelevant ones thin out down the ranking."""
    relevant, irrelevant = rng.permutation(np.flatnonzero(truth)), np.flatnonzero(~truth)
    irrelevant = irrelevant[np.argsort(-margins[irrelevant])]
    wanted = ROWS - min(len(relevant), RELEVANT_ROWS)
    steps = np.linspace(0, 1, wanted + 1)
    edges = np.unique(
        np.minimum(
            np.arange(wanted + 1) + steps**5 * max(len(irrelevant) - wanted, 0), len(irrelevant)
        ).astype(int)
    )
    rows = np.concatenate([relevant[:RELEVANT_ROWS], irrelevant[rng.integers(edges[:-1], edges[1:])]])
    weights = np.concatenate([np.full(ROWS - wanted, max(len(relevant) / RELEVANT_ROWS, 1)), np.diff(edges)])
    return np.pad(rows, (0, ROWS - len(rows))), np.pad(weights / len(truth), (0, ROWS - len(rows)))


class Untrained(Calibrator):
    """Makes the deliveries of the first round: the sample's best 5%, by every component alike."""

    def __init__(self) -> None:
        pass

    def blend(self, evidence: Evidence) -> Floats:
        return np.ones(len(evidence.fitted), np.float32)

    def decide(self, evidence: Evidence, blend: Floats) -> Decision:
        sample = evidence.sample @ blend
        return Decision(1, 0, float(np.quantile(sample, 0.95)) if len(sample) else 1)


def _snapshot(
    stream: RandomStream,
    person: Person,
    evidence: Evidence,
    margins: Floats,
    scores: Callable[[Ints], Floats],
) -> Snapshot:
    truth = person.interest.truth[stream.tested]
    rows, weights = _rows(truth, margins, np.random.default_rng(len(evidence.relevant)))
    evidence = replace(evidence, sample=evidence.sample.astype(np.float16))
    return Snapshot(stream.corpora, person.start, evidence, scores(rows), truth[rows], weights)


@dataclass
class Recorder:
    """Replays the episodes of one seed at a time with the default model, under a calibrator."""

    corpora: Mapping[str, Sequence[Record]]
    embed: Embed
    fitted: Fitted
    calibrator: Calibrator

    def _learn(self, space: Space, training: TrainingSet, goal: Goal) -> Model:
        self._latest = Fit(space, training, self.fitted.ranking)
        return self._latest.model(self.calibrator, goal)

    def __call__(self, seed: int) -> list[Snapshot]:
        stream, snapshots, space = streams.draw(self.corpora, seed), [], None
        embed = self.embed if stream.with_encoder else no_encoder
        system = InProcess(stream.contents, embed, self._learn, self.fitted, stream.fields)
        for person in episodes.replay(system, stream, seed):
            if system.stream.space is not space:
                space, tested = system.stream.space, system.stream.vectors.take(stream.tested)
            system.forget(person.profile)
            margins, fit = system.model(person.profile).margins(tested), self._latest
            snapshots.append(
                _snapshot(stream, person, fit.evidence, margins, partial(_component_scores, fit, tested))
            )
        return snapshots


def _component_scores(fit: Fit, tested: Vectors, rows: Ints) -> Floats:
    return fit.components.scores(tested.take(rows))


class PublishedRecorder(Recorder):
    """The same for the published models. People's labels come from the default model's deliveries."""

    def __call__(self, seed: int) -> list[Snapshot]:
        stream, snapshots, seen = streams.draw(self.corpora, seed), [], []
        system = InProcess(stream.contents, no_encoder, self._learn, self.fitted)
        kinds, rng = cycle(PUBLISHED), np.random.default_rng(seed)
        trainers = defaultdict(lambda: Trainer(next(kinds)))

        def record(margins: Margins, goal: Goal) -> Decision:
            seen.append(margins)
            return Decision(1, 0, 0)

        for person in episodes.replay(system, stream, seed, PUBLISHED_PROFILES):
            if not len(system.stream.space.sample) or (rng.random() < 0.5 and person.start != "labelled"):
                continue
            training, tested = system.training_set(person.profile), system.stream.vectors.take(stream.tested)
            trainer = trainers[person.profile]
            with patch.object(Margins, "decision", record):
                trainer = trainer if trainer.can_serve(training) else Trainer("centroid")
                margins = trainer.fit(system.stream, training).margins(tested)
            found = seen.pop()
            snapshots.append(
                _snapshot(stream, person, found.evidence, margins, found.scores(margins).__getitem__)
            )
        return snapshots
