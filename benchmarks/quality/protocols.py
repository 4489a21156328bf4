"""The ways in which people use a filter, replayed on labelled corpora."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from core.arrays import Flags, Floats, Ints

MAX_STREAM_SIZE = 9000
BATCH_SIZE = 100
"""Documents between two rounds of feedback. They are dated so that a batch is a day."""
SHORT_STREAM = 2000
"""A stream of up to this many comes in smaller batches."""
SCREENING_BATCH_SIZE = 10
INBOX_STOPS = (0, 3, 20)

Labels = dict[str, dict[int, bool]]
"""By profile, the verdict on each of some documents, named by their place in the corpus."""


class Ranker(Protocol):
    def create(self, profile: str, settings: Mapping[str, Any]) -> None: ...

    def teach(self, labels: Labels) -> None: ...

    def queue(self, profile: str, limit: int) -> list[int]: ...


class Filter(Ranker, Protocol):
    def arrive(self, places: Ints) -> dict[str, Flags]:
        """Add documents to the stream, and say for each profile which it delivers."""

    def classify(self, profile: str, places: Ints) -> Flags: ...

    def scores(self, profiles: Sequence[str], places: Ints) -> Floats:
        """One row a profile."""


@dataclass(frozen=True)
class Behaviour:
    """What a person gives their profile."""

    examples: int = 3
    votes: Callable[[int, bool], bool] = lambda place, relevant: True
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reader:
    behaviour: Behaviour
    truth: Flags


def history_of(count: int) -> int:
    return count // 5


def topics_of(labels: Sequence[Sequence[str]]) -> list[str]:
    """The topics with three examples in the history, and fifteen documents to find after it."""
    start = history_of(len(labels))
    before, after = (
        Counter(topic for some in part for topic in some) for part in (labels[:start], labels[start:])
    )
    return sorted(topic for topic, count in before.items() if count >= 3 and after[topic] >= 15)


def adaptive(
    system: Filter,
    readers: Mapping[str, Reader],
    count: int,
    watch: Callable[[Ints], None] = lambda batch: None,
) -> dict[str, Flags]:
    """What each reader gets when only deliveries are judged. `watch` sees each batch before it arrives."""
    start = history_of(count)
    system.arrive(np.arange(start))
    labels: Labels = {}
    for name, reader in readers.items():
        system.create(name, reader.behaviour.settings)
        examples = np.flatnonzero(reader.truth[:start])[::-1][: reader.behaviour.examples]
        labels[name] = dict.fromkeys(examples.tolist(), True)
    delivered = {name: np.zeros(count, bool) for name in readers}
    size = BATCH_SIZE if count > SHORT_STREAM else BATCH_SIZE // 4
    for first in range(start, count, size):
        system.teach(labels)
        batch = np.arange(first, min(first + size, count))
        watch(batch)
        for name, passed in system.arrive(batch).items():
            delivered[name][batch] = passed
            verdicts = zip(batch[passed].tolist(), readers[name].truth[batch[passed]].tolist(), strict=True)
            labels[name] = {
                place: yes for place, yes in verdicts if readers[name].behaviour.votes(place, yes)
            }
    return delivered


def inbox(system: Filter, readers: Mapping[str, Reader], later: Ints) -> dict[int, dict[str, Flags]]:
    """Label the top of the queue over a backlog. At each stop, the verdicts on later documents."""
    system.arrive(np.arange(later[0]))
    for name, reader in readers.items():
        system.create(name, reader.behaviour.settings)
    stops = {}
    for votes in range(max(INBOX_STOPS) + 1):
        if votes in INBOX_STOPS:
            stops[votes] = {name: system.classify(name, later) for name in readers}
        system.teach(
            {name: {top: bool(r.truth[top]) for top in system.queue(name, 1)} for name, r in readers.items()}
        )
    return stops


def labelled(system: Filter, truths: Mapping[str, Flags], tested: Flags) -> dict[str, Flags]:
    """Each topic's verdicts on the tested documents, after learning the label of every other."""
    known = np.flatnonzero(~tested)
    system.arrive(known)
    for topic, truth in truths.items():
        system.create(topic, {})
        system.teach({topic: dict(zip(known.tolist(), truth[known].tolist(), strict=True))})
    return {topic: system.classify(topic, np.flatnonzero(tested)) for topic in truths}


def screening(system: Ranker, truth: Flags, seed: int) -> tuple[float, float]:
    """Read the top of the queue, from one example of each kind, until nothing relevant is left.

    Returns the share of irrelevant documents read before the average relevant one, and the share of all read
    to find 95% of the relevant.
    """
    profile, rng = f"review{seed}", np.random.default_rng(seed)
    system.create(profile, {})
    read = latest = [int(rng.choice(np.flatnonzero(kind))) for kind in (truth, ~truth)]
    while truth[read].sum() < truth.sum():
        system.teach({profile: {place: bool(truth[place]) for place in latest}})
        latest = system.queue(profile, SCREENING_BATCH_SIZE)
        read = read + latest
    found = truth[read]
    wasted = np.cumsum(~found)[found].mean() / (~truth).sum()
    return float(wasted), float((np.argmax(np.cumsum(found) >= 0.95 * truth.sum()) + 1) / len(truth))
