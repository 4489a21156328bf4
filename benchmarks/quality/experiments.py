"""The experiments. Each prints one line a figure, as it is measured."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path

import numpy as np

from app.files.records import Record, read_records
from benchmarks.corpora import load
from benchmarks.quality import protocols
from benchmarks.quality.peers import LIBRARIES, Peer, Weighted
from benchmarks.quality.protocols import (
    LONGEST_STREAM,
    LOT,
    Filter,
    Habit,
    Ranker,
    Reader,
    history_of,
    topics_of,
)
from benchmarks.quality.service import tamiz
from core.arrays import Flags, Floats, Ints
from core.measures import f1, precision, recall, t11su

Start = Callable[[], AbstractContextManager[Filter]]

LARGE = ["reuters21578", "20newsgroups"]
STREAMS = [*LARGE, "chinese", "spanish", "swedish", "spanish-sib200", "swedish-sib200"]
REVIEWS = ["screening-antipsychotics", "screening-calcium-blockers", "screening-depression-models"]
HABITS = {
    "one example": Habit(examples=1),
    "votes on a fifth": Habit(votes=lambda place, relevant: place % 5 == 0),
    "only thumbs up": Habit(votes=lambda place, relevant: relevant),
    "only thumbs down": Habit(votes=lambda place, relevant: not relevant),
}
GOALS = {"precision": 0.8, "recall": 0.9, "per_day": 3}
LABELS_BEFORE_GOAL = 30
DESCRIPTIONS = {
    "wheat": "Wheat harvests, exports and prices",
    "corn": "Corn and maize crops, exports and prices",
    "grain": "Grain crops and trade: wheat, corn, barley, rice",
    "crude": "Crude oil production and prices, OPEC",
    "ship": "Shipping, ports, tankers and other vessels",
    "trade": "International trade: deficits, tariffs and trade disputes",
    "interest": "Interest rates set by banks and central banks",
    "money-fx": "Currency exchange rates and central bank intervention in money markets",
}
"""The Random Indexing paper's eight topics. The descriptions were written once, and not tuned."""
FOLDS, DRAWS = 5, 3


def _stream(folder: Path, corpus: str) -> list[Record]:
    return [record for record in load(folder, corpus) if (record.title + record.text).strip()][
        :LONGEST_STREAM
    ]


def _truth(records: Sequence[Record], topic: str) -> Flags:
    return np.array([topic in record.topics for record in records])


def _readers(records: Sequence[Record], habit: Habit) -> dict[str, Reader]:
    topics = topics_of([record.topics for record in records])
    return {f"topic{number}": Reader(habit, _truth(records, topic)) for number, topic in enumerate(topics)}


def _summary(pairs: Sequence[tuple[Flags, Flags]]) -> dict[str, float]:
    """Each measure's mean over pairs of truth and verdicts."""
    measures = f1, t11su, precision, recall
    return {measure.__name__: float(np.mean([measure(*pair) for pair in pairs])) for measure in measures}


def _line(*names: str, **figures: float) -> str:
    return f"{', '.join(names)}: {', '.join(f'{name} {value:.3f}' for name, value in figures.items())}"


def _replayed(start: Start, readers: Mapping[str, Reader], count: int) -> dict[str, float]:
    with start() as system:
        delivered = protocols.adaptive(system, readers, count)
    first = history_of(count)
    return _summary([(readers[name].truth[first:], delivered[name][first:]) for name in readers])


def _peers(records: Sequence[Record]) -> Iterator[tuple[str, list[Start]]]:
    features = Weighted(records)

    def start(name: str, threshold: float) -> AbstractContextManager[Filter]:
        return nullcontext(Peer(features, LIBRARIES[name], threshold))

    for name, library in LIBRARIES.items():
        yield name, [partial(start, name, threshold) for threshold in library.thresholds]


def _compared(
    corpus: str, records: Sequence[Record], measure: Callable[[Start], dict[str, float]], peers: bool
) -> Iterator[str]:
    for name, starts in _peers(records) if peers else [("Tamiz", [partial(tamiz, records)])]:
        yield _line(corpus, name, **max(map(measure, starts), key=lambda figures: figures["f1"]))


def adaptive(folder: Path, corpus: str, peers: bool) -> Iterator[str]:
    records = _stream(folder, corpus)
    measure = partial(_replayed, readers=_readers(records, Habit()), count=len(records))
    return _compared(corpus, records, measure, peers)


def habits(folder: Path, corpus: str, peers: bool) -> Iterator[str]:
    records = _stream(folder, corpus)
    for name, habit in HABITS.items():
        measure = partial(_replayed, readers=_readers(records, habit), count=len(records))
        yield from _compared(f"{corpus}, {name}", records, measure, peers)


def descriptions(folder: Path, corpus: str, peers: bool) -> Iterator[str]:
    records = _stream(folder, corpus)
    readers = {
        topic: Reader(Habit(0, lambda place, relevant: False, {"description": text}), _truth(records, topic))
        for topic, text in DESCRIPTIONS.items()
    }
    yield _line(corpus, **_replayed(partial(tamiz, records), readers, len(records)))


def goals(folder: Path, corpus: str, peers: bool) -> Iterator[str]:
    records = _stream(folder, corpus)
    for kind, target in GOALS.items():
        readers, pairs = _readers(records, Habit(settings={"goal": {kind: target}})), []
        with tamiz(records) as system:
            delivered = protocols.adaptive(system, readers, len(records))
        for name, reader in readers.items():
            # Count from the first lot that arrived after the profile had enough labels.
            labels = reader.habit.examples + np.cumsum(delivered[name])
            first = (np.searchsorted(labels, LABELS_BEFORE_GOAL) // LOT + 1) * LOT
            if reader.truth[first:].any() and delivered[name][first:].any():
                pairs.append((reader.truth[first:], delivered[name][first:]))
        per_day = LOT * float(np.mean([passed.mean() for _, passed in pairs]))
        yield _line(corpus, f"{kind} {target}", f"{len(pairs)} profiles", **_summary(pairs), per_day=per_day)


def _calibration_error(scores: Floats, truth: Flags) -> float:
    """The gap between mean score and share relevant, averaged over ten bands of score by their sizes."""
    bands = np.minimum(scores * 10, 9).astype(int)
    return float(np.abs(np.bincount(bands, scores - truth)).sum() / len(scores))


def calibration(folder: Path, corpus: str, peers: bool) -> Iterator[str]:
    records = _stream(folder, corpus)
    readers, first, lots = _readers(records, Habit()), history_of(len(records)), []
    with tamiz(records) as system:

        def watch(lot: Ints) -> None:
            lots.append(system.scores(list(readers), lot))

        delivered = protocols.adaptive(system, readers, len(records), watch)
    scores, passed = np.hstack(lots), np.array([delivered[name][first:] for name in readers])
    truth = np.array([reader.truth[first:] for reader in readers.values()])
    overall = _calibration_error(scores.ravel(), truth.ravel())
    yield _line(corpus, overall=overall, delivered=_calibration_error(scores[passed], truth[passed]))


def labelled(folder: Path, corpus: str, peers: bool) -> Iterator[str]:
    records = [
        record for record in load(folder, corpus, DESCRIPTIONS) if (record.title + record.text).strip()
    ]
    truths = {topic: _truth(records, topic) for topic in DESCRIPTIONS}
    folds = np.random.default_rng(0).permutation(len(records)) % FOLDS

    def measure(start: Start) -> dict[str, float]:
        pairs = []
        for tested in (folds == fold for fold in range(FOLDS)):
            with start() as system:
                verdicts = protocols.labelled(system, truths, tested)
            pairs += [(truths[topic][tested], verdicts[topic]) for topic in truths]
        return _summary(pairs)

    return _compared(corpus, records, measure, peers)


def screening(folder: Path, corpus: str, peers: bool) -> Iterator[str]:
    found = read_records(folder / f"{corpus}.jsonl.gz")
    records = [record for record in found if isinstance(record, Record)]
    truth = np.array([bool(record.topics) for record in records])

    def line(name: str, system: Ranker) -> str:
        loss, read = np.mean([protocols.screening(system, truth, seed) for seed in range(DRAWS)], axis=0)
        return _line(corpus, name, loss=loss, read_for_95=read)

    if peers:
        # It brings a web application with it, so it is not among this project's dependencies.
        from benchmarks.quality.asreview_peer import Reviewer

        yield line("ASReview", Reviewer(records))
    else:
        with tamiz(records) as system:
            system.arrive(np.arange(len(records)))
            yield line("Tamiz", system)


EXPERIMENTS = {
    "adaptive": (adaptive, STREAMS),
    "habits": (habits, LARGE),
    "descriptions": (descriptions, LARGE[:1]),
    "goals": (goals, LARGE),
    "calibration": (calibration, STREAMS[:5]),
    "labelled": (labelled, LARGE[:1]),
    "screening": (screening, REVIEWS),
}
WITH_PEERS = ["adaptive", "habits", "labelled", "screening"]
