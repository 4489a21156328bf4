"""People who use profiles on a random stream in many ways, and snapshots of those profiles."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from app.encoder.model import text_of
from app.runtime.profile_texts import written
from benchmarks.fit.streams import RandomStream
from benchmarks.interests import Interest, absent
from benchmarks.quality.in_process import InProcess
from core.arrays import Ints
from core.space import FIRST_SPACE

PROFILES = 36
"""On each stream."""
STARTS = {"labels": 0.36, "pasted": 0.08, "description": 0.36, "name": 0.08, "absent": 0.08, "labelled": 0.04}
VOTERS: dict[str, tuple[float, Callable[[bool, float], bool]]] = {
    "all": (0.5, lambda relevant, draw: True),
    "some": (0.14, lambda relevant, draw: draw < 0.2),
    "up": (0.1, lambda relevant, draw: relevant),
    "down": (0.1, lambda relevant, draw: not relevant),
    "none": (0.16, lambda relevant, draw: False),
}
"""The share of people, and whether they label a delivery."""
QUEUE_STOPS = (1, 2, 3, 5, 8, 13, 20, 35)
SCREENING_STOPS = (4, 10, 20, 35, 60, 100, 150, 220, 300)


@dataclass
class Person:
    profile: str
    interest: Interest
    start: str
    voter: str
    queue_stops: tuple[int, ...] = ()
    queue_order: str = "score"


def _pasted(title: str, text: str) -> str:
    """In the form in which the encoder reads a document, so that its cached embedding serves."""
    return ". ".join(filter(None, [text_of(title, ""), text]))


def _start(system: InProcess, stream: RandomStream, profile: str, rng: np.random.Generator) -> Person | None:
    """Make a profile as someone might, unless the stream has nothing for that kind of start."""
    start = str(rng.choice(list(STARTS), p=list(STARTS.values())))
    start = "labels" if stream.is_specialist and rng.random() < 0.6 else start
    described = [topic for topic in stream.topics if topic.descriptions]
    choices = {"name": stream.names, "absent": absent(len(stream.contents)), "description": described}.get(
        start, stream.topics
    )
    if not choices:
        return None
    # People follow common topics somewhat more often than rare ones.
    odds = np.array([each.truth.mean() + 1e-3 for each in choices]) ** 0.25
    interest = choices[rng.choice(len(choices), p=odds / odds.sum())]
    count, relevant = (
        rng.choice([1, 2, 3, 3, 3, 5, 10]),
        np.flatnonzero(interest.truth[: stream.tested[0]]),
    )
    known, settings, labels = rng.permutation(relevant[relevant < stream.history]), {}, {}
    if start in ("description", "name", "absent") or (interest.descriptions and rng.random() < 0.1):
        settings["description"] = str(rng.choice(interest.descriptions))
    if start == "pasted" or (start == "labels" and not len(known)):
        settings["examples"] = [_pasted(*stream.contents[place]) for place in relevant[::-1][:count]]
    elif start == "labels":
        labels = dict.fromkeys(known[:count].tolist(), True)
        if rng.random() < 0.15:
            labels |= dict.fromkeys(
                rng.permutation(np.flatnonzero(~interest.truth[: stream.history]))[
                    : rng.integers(1, 30)
                ].tolist(),
                False,
            )
    elif start == "labelled":
        labels = {
            place: bool(interest.truth[place])
            for place in range(int(stream.history * min(rng.uniform(0.1, 2), 1)))
        }
    if not (written(settings.get("description"), settings.get("examples", ())) or any(labels.values())):
        return None
    system.create(profile, settings)
    system.teach({profile: labels})
    person = Person(
        profile, interest, start, str(rng.choice(list(VOTERS), p=[share for share, _ in VOTERS.values()]))
    )
    if start in ("name", "absent") and rng.random() < 0.6:
        person.voter = "none"
    if stream.history and rng.random() < (
        0.8 if stream.is_specialist else 0.45 if start == "description" else 0.1
    ):
        screens = stream.is_specialist or rng.random() < 0.12
        person.queue_stops = tuple(
            stop for stop in (SCREENING_STOPS if screens else QUEUE_STOPS) if stop < stream.history * 0.7
        )
        person.queue_order = "uncertain" if rng.random() < 0.1 else "score"
    return person


def _batches(stream: RandomStream) -> Iterator[Ints]:
    """Small batches at first, where each label changes much."""
    first, size = stream.history, max(stream.history // 15, 6)
    end = stream.tested[0] if stream.history >= FIRST_SPACE else min(stream.tested[0], 120)
    while first < end:
        yield np.arange(first, min(first + size, end))
        first, size = first + size, int(size * 1.45)


def replay(system: InProcess, stream: RandomStream, seed: int, profiles: int = PROFILES) -> Iterator[Person]:
    """Yield a person at each moment at which their profile is worth a snapshot."""
    rng = np.random.default_rng([seed, 1])
    system.arrive(np.arange(stream.history))
    if 0 < stream.history < FIRST_SPACE:
        system.stream.publish()
    count = min(profiles, 4 * len(stream.topics) + 14)
    people = [person for number in range(count) if (person := _start(system, stream, str(number), rng))]
    for person in people:
        yield person
        for done, stop in zip((0, *person.queue_stops), person.queue_stops, strict=False):
            best = system.queue(person.profile, stop - done, person.queue_order)
            system.teach({person.profile: {place: bool(person.interest.truth[place]) for place in best}})
            yield person
    for batch in _batches(stream):
        space, delivered = system.stream.space, system.arrive(batch)
        for person in people:
            verdicts = {
                int(place): bool(person.interest.truth[place]) for place in batch[delivered[person.profile]]
            }
            labels = {
                place: yes for place, yes in verdicts.items() if VOTERS[person.voter][1](yes, rng.random())
            }
            system.teach({person.profile: labels})
            if (labels or system.stream.space is not space) and rng.random() < 0.7:
                yield person
