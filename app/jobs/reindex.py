"""Checkpoint the context vectors, build a space and every profile's model aside, and swap them in."""

import logging
import time
from collections.abc import Iterator

import numpy as np

from app.engine import due
from app.engine.encoding import as_bytes, keys_of, stored_contents
from app.engine.fitting import Fitter, load_space
from app.engine.follower import Follower
from app.engine.recent import REACH
from app.engine.roster import LOT
from app.jobs.run import Run
from app.lots import lots
from app.problems import Problem
from app.storage import documents, installation, models, profiles, spaces
from app.storage.database import Database
from app.storage.installation import Installation
from app.storage.profiles import Profile
from core.arrays import Ints
from core.context import ContextVectors
from core.models.base import Progress
from core.rows import Rows
from core.space import SAMPLE_SIZE, Space
from core.text.terms import Terms, read_terms

log = logging.getLogger(__name__)

SAMPLED_CHARACTERS = 20_000
"""A longer document is cut here in the sample, so that a stream of books builds in bounded memory."""
REFLECTED_DOCUMENTS = 200_000


def _drawn(database: Database, state: Installation, count: int) -> Ints:
    """Rising numbers, of which about `count` are stored documents, drawn evenly from the whole stream."""
    with database.read() as connection:
        first = documents.oldest_number(connection)
    span = max(0, state.last_arrival - first + 1)
    size = min(span, count * span // max(state.documents, 1))
    return np.sort(np.random.default_rng(0).choice(span, size, replace=False)) + first


def _context_vectors(run: Run, state: Installation, number: int) -> ContextVectors:
    database, follower = run.database, Follower(run.database)
    with run.stage("context_vectors", 0, 0.3) as progress:
        while follower.step(state.last_arrival):
            progress(follower.position / state.last_arrival)
        spaces.save(database, number, "checkpoint", follower.context.named_arrays())

        def batches() -> Iterator[Terms]:
            for _, contents in stored_contents(database, _drawn(database, state, REFLECTED_DOCUMENTS)):
                progress(1)
                yield read_terms(contents)

        context = follower.context.finished(batches)
        if context is not follower.context:
            spaces.save(database, number, "finished", context.named_arrays())
    return context


def _sample(database: Database, state: Installation) -> tuple[Rows, Ints]:
    """The term counts and the keys of some stored documents."""
    counts, keys = [], [keys_of([])]
    for _, contents in stored_contents(database, _drawn(database, state, SAMPLE_SIZE)):
        cut = ((title[:SAMPLED_CHARACTERS], text[:SAMPLED_CHARACTERS]) for title, text in contents)
        counts.append(read_terms(cut).counts)
        keys.append(keys_of(as_bytes(contents)))
    return Rows.join(counts), np.concatenate(keys)


def _build(run: Run, state: Installation, number: int) -> int:
    """Store a space, and give the size of its vocabulary."""
    database, context = run.database, _context_vectors(run, state, number)
    with run.stage("space", 0.3, 0.5):
        with database.read() as connection:
            latest = documents.latest(connection, REACH)
            per_day = len(latest) / documents.days_spanned(connection, latest)
        space = Space.build(context, *_sample(database, state), per_day=per_day, clock=time.time())
        spaces.save(database, number, "space", space.to_arrays().items())
    return len(space.vocabulary)


def _refit(database: Database, fitter: Fitter, listed: list[Profile], progress: Progress) -> None:
    done = 0
    for lot in lots(listed, LOT):
        packed = []
        for profile in lot:
            progress((done := done + 1) / len(listed))
            try:
                packed += [fitter.packed(profile, model)] if (model := fitter.fit(profile)) else []
            except Problem:
                raise
            except Exception:
                log.exception("Profile %s could not be fitted in the new space", profile.number)
        with database.write() as connection:
            models.save(connection, packed)


def reindex(run: Run) -> None:
    database = run.database
    with database.write() as connection:
        number, state = installation.advance(connection, "last_number"), installation.read(connection)
        spaces.delete_after(connection, state.space)
    terms = _build(run, state, number)
    fitter, revision, refitted = Fitter(database, number, load_space(database, number)), 0, set()
    # The second pass takes in feedback that came during the first. The API fits what is newer still.
    for name, start, end in ("models", 0.5, 0.95), ("changed_models", 0.95, 1):
        with run.stage(name, start, end) as progress:
            with database.read() as connection:
                listed = profiles.changed_since(connection, revision)
            revision = max((profile.revision for profile in listed), default=revision)
            refitted |= {profile.number for profile in listed}
            _refit(database, fitter, listed, progress)
    with database.write() as connection:
        run.succeed(connection, space=number, documents=state.documents, terms=terms, profiles=len(refitted))
        spaces.publish(connection, number, state.last_arrival)
        due.reindex(connection, installation.read(connection))
    spaces.delete_before(database, number, keep=state.space)
