"""The experiments. Each gives one line a figure, as it is measured."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from app.connectors.files.records import Record
from app.domain.content import contents_of
from benchmarks import interests
from benchmarks.corpora import REVIEWS, load
from benchmarks.quality import protocols
from benchmarks.quality.in_process import InProcess
from benchmarks.quality.protocols import (
    BATCH_SIZE,
    MAX_STREAM_SIZE,
    Behaviour,
    Filter,
    Reader,
    history_of,
    topics_of,
)
from benchmarks.quality.systems import Start, Systems
from core.arrays import Flags, Floats
from core.hyperparameters import FITTED_SCREENING
from core.measures import f1, precision, recall

Figures = dict[str, float]
PAPER_TOPICS = ("wheat", "corn", "grain", "crude", "ship", "trade", "interest", "money-fx")
FOLDS, DRAWS, NAMES = 5, 3, 30
LABELS_BEFORE_GOAL = 30
BROAD = 0.12
"""A union of topics that fills this share of a stream is a broad interest."""


@dataclass(frozen=True)
class Data:
    """A corpus, or a view of it."""

    corpus: str
    first: int = MAX_STREAM_SIZE
    headlines: bool = False
    broad: bool = False

    def __str__(self) -> str:
        views = (
            [f"first {self.first:,}"] * (self.first < MAX_STREAM_SIZE)
            + ["headlines"] * self.headlines
            + ["broad"] * self.broad
        )
        return ", ".join([self.corpus, *views])

    def records(self, folder: Path) -> list[Record]:
        records = load(folder, self.corpus)
        if self.headlines:
            records = list({r.title: replace(r, text="") for r in records if r.title.strip()}.values())
        return records[: self.first]

    def readers(self, records: Sequence[Record], behaviour: Behaviour) -> dict[str, Reader]:
        """One for each topic with enough documents. Without examples, it has its first description."""
        labels = [record.topics for record in records]
        plain, found = topics_of(labels), interests.topics(self.corpus, labels)
        chosen = [
            t for t in found if ("+" in t.name and t.truth.mean() >= BROAD if self.broad else t.name in plain)
        ]
        if behaviour.examples:
            return {f"topic{number}": Reader(behaviour, topic.truth) for number, topic in enumerate(chosen)}
        return {
            f"topic{number}": Reader(
                replace(behaviour, settings={"description": topic.descriptions[0]}), topic.truth
            )
            for number, topic in enumerate(chosen)
            if topic.descriptions
        }


def _summary(pairs: Sequence[tuple[Flags, Flags]]) -> Figures:
    """Each measure's mean over pairs of truth and verdicts."""
    return {
        measure.__name__: float(np.mean([measure(*pair) for pair in pairs]))
        for measure in (f1, precision, recall)
    }


def _calibration_error(scores: Floats, truth: Flags) -> float:
    """The gap between mean score and share relevant, averaged over ten bands of score by their sizes."""
    bands = np.minimum(scores * 10, 9).astype(int)
    return float(np.abs(np.bincount(bands, scores - truth)).sum() / max(len(scores), 1))


Measure = Callable[[Filter], Figures]
Experiment = Callable[[Path, Data], tuple[list[Record], Measure]]
"""Gives the documents of an experiment, and what measures a new system on them."""


def _replayed(system: Filter, readers: Mapping[str, Reader], count: int) -> Figures:
    first, batches = history_of(count), []
    delivered = protocols.adaptive(
        system, readers, count, lambda batch: batches.append(system.scores(list(readers), batch))
    )
    passed, truth = (
        np.array(rows)[:, first:] for rows in (list(delivered.values()), [r.truth for r in readers.values()])
    )
    error = _calibration_error(np.hstack(batches)[passed], truth[passed])
    if not truth.any():
        return {"in_a_thousand": 1000 * float(passed.mean())}
    return _summary(list(zip(truth, passed, strict=True))) | {"calibration_error": error}


def filtering(behaviour: Behaviour) -> Experiment:
    def experiment(folder: Path, data: Data) -> tuple[list[Record], Measure]:
        records = data.records(folder)
        return records, lambda system: _replayed(system, data.readers(records, behaviour), len(records))

    return experiment


def _unattended(records: Sequence[Record], wanted: Sequence[interests.Interest]) -> Measure:
    readers = {
        f"topic{number}": Reader(
            replace(NO_VOTES, settings={"description": each.descriptions[0]}), each.truth
        )
        for number, each in enumerate(wanted)
    }
    return lambda system: _replayed(system, readers, len(records))


def names(folder: Path, data: Data) -> tuple[list[Record], Measure]:
    records = data.records(folder)
    drawn = interests.names(contents_of(records), 10 * NAMES, np.random.default_rng(0))
    return records, _unattended(
        records, [n for n in drawn if n.truth[history_of(len(records)) :].sum() >= 10][:NAMES]
    )


def absent(folder: Path, data: Data) -> tuple[list[Record], Measure]:
    records = data.records(folder)
    return records, _unattended(records, interests.absent(len(records)))


def inbox(folder: Path, data: Data) -> tuple[list[Record], Measure]:
    records = data.records(folder)
    readers, later = data.readers(records, NO_VOTES), np.arange(len(records) // 3, len(records))

    def measure(system: Filter) -> Figures:
        stops = protocols.inbox(system, readers, later)
        by_stop = {
            n: np.array([f1(readers[p].truth[later], said[p]) for p in readers]) for n, said in stops.items()
        }
        harmed = np.min(list(by_stop.values()), axis=0) < by_stop[0] - 0.1
        figures = {f"f1_{votes}": float(some.mean()) for votes, some in by_stop.items()}
        return figures | {"f1": figures[f"f1_{max(stops)}"], "harmed": float(harmed.mean())}

    return records, measure


def first_batch(folder: Path, data: Data) -> tuple[list[Record], Measure]:
    records, batch = data.records(folder), np.arange(250)
    truths = [
        reader.truth
        for reader in data.readers(records, Behaviour()).values()
        if reader.truth[batch].sum() >= 5
    ]

    def measure(system: Filter) -> Figures:
        for number, truth in enumerate(truths):
            examples = (records[place] for place in np.flatnonzero(truth)[-3:])
            system.create(f"topic{number}", {"examples": [f"{each.title}\n{each.text}" for each in examples]})
        return _summary(
            list(zip((truth[batch] for truth in truths), system.arrive(batch).values(), strict=True))
        )

    return records, measure


def shift(folder: Path, data: Data) -> tuple[list[Record], Measure]:
    """The stream's own documents are judged before and after three times as many of another field."""
    own, others = data.records(folder), load(folder, "reuters21578")[: 3 * data.first // 2]
    readers, (history, later) = data.readers(own, Behaviour()), np.array_split(np.arange(len(own)), 2)

    def measure(system: Filter) -> Figures:
        system.arrive(history)
        for name, reader in readers.items():
            system.create(name, {})
            system.teach({name: dict.fromkeys(np.flatnonzero(reader.truth[history])[-3:].tolist(), True)})
        before = _summary([(r.truth[later], system.classify(name, later)) for name, r in readers.items()])
        for batch in np.array_split(len(own) + np.arange(len(others)), 12):
            system.arrive(batch)
        after = _summary([(r.truth[later], system.classify(name, later)) for name, r in readers.items()])
        return after | {"kept": after["f1"] / before["f1"]}

    return own + others, measure


def goal(kind: str, target: float) -> Experiment:
    def experiment(folder: Path, data: Data) -> tuple[list[Record], Measure]:
        records = data.records(folder)
        readers = data.readers(records, Behaviour(settings={"goal": {kind: target}}))

        def measure(system: Filter) -> Figures:
            delivered, pairs = protocols.adaptive(system, readers, len(records)), []
            for name, reader in readers.items():
                # Count from the first batch that arrived after the profile had enough labels.
                labels = reader.behaviour.examples + np.cumsum(delivered[name])
                first = (np.searchsorted(labels, LABELS_BEFORE_GOAL) // BATCH_SIZE + 1) * BATCH_SIZE
                if reader.truth[first:].any() and delivered[name][first:].any():
                    pairs.append((reader.truth[first:], delivered[name][first:]))
            return _summary(pairs) | {
                "per_day": BATCH_SIZE * float(np.mean([passed.mean() for _, passed in pairs]))
            }

        return records, measure

    return experiment


def labelled(fold: int) -> Experiment:
    def experiment(folder: Path, data: Data) -> tuple[list[Record], Measure]:
        records = load(folder, data.corpus, PAPER_TOPICS)
        truths = {topic: np.array([topic in record.topics for record in records]) for topic in PAPER_TOPICS}
        tested = np.random.default_rng(0).permutation(len(records)) % FOLDS == fold

        def measure(system: Filter) -> Figures:
            verdicts = protocols.labelled(system, truths, tested)
            return _summary([(truths[topic][tested], verdicts[topic]) for topic in truths])

        return records, measure

    return experiment


def screening(folder: Path, data: Data) -> tuple[list[Record], Measure]:
    records = data.records(folder)
    truth = np.array([bool(record.topics) for record in records])

    def measure(system: Filter) -> Figures:
        system.arrive(np.arange(len(records)))
        if isinstance(system, InProcess):
            system.screen_with(FITTED_SCREENING)
        loss, read = np.mean([protocols.screening(system, truth, seed) for seed in range(DRAWS)], axis=0)
        return {"loss": loss, "read_for_95": read}

    return records, measure


NO_VOTES = Behaviour(0, lambda place, relevant: False)
REUTERS, NEWSGROUPS = LARGE = [Data("reuters21578"), Data("20newsgroups")]
OTHERS = [Data(name) for name in ("chinese", "spanish", "swedish", "spanish-sib200", "swedish-sib200")]
HEADLINES = [
    Data("reuters21578", 2000, headlines=True),
    Data("20newsgroups", 2000, headlines=True),
    Data("20newsgroups", 1000, headlines=True, broad=True),
]
BACKLOGS = [Data("reuters21578", 4500), Data("20newsgroups", 4500), Data("20newsgroups", 4500, broad=True)]

EXPERIMENTS: dict[str, tuple[list[Experiment], list[Data]]] = {
    "examples": ([filtering(Behaviour())], LARGE + OTHERS + HEADLINES),
    "sentence": ([filtering(Behaviour(0))], LARGE + OTHERS + HEADLINES),
    "sentence-alone": ([filtering(NO_VOTES)], LARGE + OTHERS + HEADLINES),
    "inbox": ([inbox], BACKLOGS),
    "one-example": ([filtering(Behaviour(1))], LARGE),
    "a-fifth": ([filtering(Behaviour(votes=lambda place, relevant: place % 5 == 0))], LARGE),
    "only-up": ([filtering(Behaviour(votes=lambda place, relevant: relevant))], LARGE),
    "only-down": ([filtering(Behaviour(votes=lambda place, relevant: not relevant))], LARGE),
    "names": ([names], LARGE),
    "absent": ([absent], LARGE),
    "first-batch": ([first_batch], LARGE),
    "shift": ([shift], [Data("20newsgroups", 4000)]),
    "precision": ([goal("precision", 0.8)], LARGE),
    "recall": ([goal("recall", 0.9)], LARGE),
    "per-day": ([goal("per_day", 3)], LARGE),
    "labelled": ([labelled(fold) for fold in range(FOLDS)], [REUTERS]),
    "screening": ([screening], [Data(name) for name in REVIEWS]),
}
"""By name, the runs whose figures are averaged, and the data that they are made on."""


def run(runs: Sequence[Experiment], folder: Path, data: Data, systems: Systems) -> Iterator[str]:
    prepared = [experiment(folder, data) for experiment in runs]

    def measured(start: Start) -> Figures:
        found = []
        for _, measure in prepared:
            with start() as system:
                found.append(measure(system))
        return {name: float(np.mean([figures[name] for figures in found])) for name in found[0]}

    for name, starts in systems(data.corpus, prepared[0][0]):
        best = max(map(measured, starts), key=lambda figures: figures.get("f1", 0))
        yield f"{data}; {name}: {', '.join(f'{figure} {value:.3f}' for figure, value in best.items())}"
