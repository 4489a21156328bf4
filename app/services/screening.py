"""What differs in the queue of a profile that is used to screen its stream."""

import time
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from sqlalchemy import Connection

from app.domain.errors import Unavailable
from app.domain.profiles import Profile
from app.domain.reviews import Offer
from app.runtime.model_cache import ModelSnapshot
from app.runtime.stream import StreamRuntime
from app.services.review_state import ReviewState
from app.storage import documents, labels, profiles, reviews
from app.storage.database import Database
from core.arrays import Ints
from core.hyperparameters import HAND_SET

MAX_DOCUMENTS = 10_000
"""A profile that is no review is ranked for screening only in a stream this small."""


def closed_to(connection: Connection, profile: Profile, reader: str) -> Ints:
    """The rising numbers of the documents that need no label from a reader."""
    if not profile.reviewers:
        return labels.settled_for(connection, profile.number, reader)
    state = ReviewState(connection, profile)
    closed = (
        n
        for n in {*state.labels, *state.maybes}
        if not state.is_open_to(n, reader) or state.has_put_off(n, reader)
    )
    return np.array(sorted(closed), np.int64)


def order(
    database: Database,
    runtime: StreamRuntime,
    snapshot: ModelSnapshot,
    profile: Profile,
    reader: str,
    numbers: Ints,
) -> Ints | None:
    """The places of some ranked documents in the order of screening, or None if the profile screens none.

    What another reviewer has decided comes first, in their order, which says nothing of how they decided.
    """
    with database.read() as connection:
        is_small = snapshot.state.documents <= MAX_DOCUMENTS and profile.settings["model"] == "adaptive"
        is_screened = is_small and reviews.count_drawn(connection, profile.number) >= HAND_SET.min_screened
        if not len(numbers) or not (profile.reviewers or is_screened):
            return None
        state = ReviewState(connection, profile)
    known, places = state.known_to(reader), np.arange(len(numbers))
    # The profile's own model is the better with few labels, but it waits for the other reviewers.
    if len(known) >= HAND_SET.min_screened or (snapshot.models[profile.number] is None and known):
        margins = runtime.collection.margins(snapshot.fitter, snapshot.state, known, numbers)
        places = places if margins is None else np.argsort(-margins, kind="stable")
    if not profile.reviewers:
        return places
    begun = np.array(
        [
            min((each.given_at for each in state.labels.get(n, ())), default=np.inf)
            for n in numbers[places].tolist()
        ]
    )
    return places[np.argsort(begun, kind="stable")]


def note_offers(database: Database, profile: Profile, offered: Sequence[int]) -> None:
    """Record the order in which documents were put forward, for the stopping test."""
    # The queue is still served if the database takes no writes.
    with suppress(Unavailable), database.write(profile.stream) as connection:
        number, now = profiles.current(connection, profile).number, time.time()
        given, stored = labels.of_pairs(connection, [number], offered), documents.ids_of(connection, offered)
        fresh = (each for each in offered if each in stored and not given[number, each])
        reviews.save_offers(connection, [Offer(number, each, now, place) for place, each in enumerate(fresh)])
