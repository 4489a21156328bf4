"""Score documents without storing or learning anything."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection

from app.domain.content import Readable, dates_of, posted_subjects
from app.domain.cursors import Selection
from app.domain.documents import NewDocument
from app.domain.errors import TooLarge
from app.domain.keys import Caller
from app.domain.profiles import Profile
from app.runtime.model_cache import ModelCache
from app.runtime.stream import RuntimeCache
from app.services import access
from app.storage import profiles
from app.storage.database import Database
from core.query.values import Subject
from core.rows import Vocabulary

MAX_SCORES = 1_000_000


def _chosen(
    connection: Connection, caller: Caller, selection: Selection, ids: Sequence[str] | None
) -> list[Profile]:
    user = selection.user or caller.key.user
    if ids is None:
        caller.user(user)
        return profiles.page(connection, selection, 0, MAX_SCORES + 1)
    found = access.reachable(connection, caller, user, ids)
    for id in ids:
        if id not in found or selection.stream not in (None, found[id].stream):
            raise access.unreachable(caller, user, id)
    return [found[id] for id in dict.fromkeys(ids)]


def score(
    database: Database,
    runtimes: RuntimeCache,
    caller: Caller,
    selection: Selection,
    ids: Sequence[str] | None,
    posted: Sequence[NewDocument],
) -> list[dict[str, Any]]:
    """For each document, its scores as plain data: a million pydantic models would take seconds."""
    with database.read() as connection:
        chosen = _chosen(connection, caller, selection, ids)
    if len(chosen) * len(posted) > MAX_SCORES:
        remedy = "Send fewer documents, or name fewer profiles."
        raise TooLarge(f"Documents times profiles may be at most {MAX_SCORES:,}. {remedy}", field="documents")
    readable, by_stream = list(map(Readable.of_posted, posted)), defaultdict(list)
    for profile in chosen:
        by_stream[profile.stream].append(profile)
    subjects = posted_subjects(readable, dates_of(posted))
    columns: dict[int, list[Any]] = {}
    for stream, some in by_stream.items():
        columns.update(
            zip(
                (each.number for each in some),
                _columns(runtimes[stream].models, some, readable, subjects),
                strict=True,
            )
        )
    ordered = [columns[profile.number] for profile in chosen]
    return [{"scores": [column[row] for column in ordered]} for row in range(len(posted))]


def _columns(
    models: ModelCache, chosen: Sequence[Profile], readable: Sequence[Readable], subjects: Sequence[Subject]
) -> list[list[Any]]:
    """For each profile, its score of each document."""
    numbers = np.array([profile.number for profile in chosen], np.uint32)
    snapshot = models.snapshot(numbers.tolist())
    scores, accepted = snapshot.scorer.judge(snapshot.fitter.vectorizer.posted(readable), Vocabulary(numbers))
    rows, columns = np.indices(scores.shape).reshape(2, -1)
    found = snapshot.profiles.verdicts(subjects, rows, numbers[columns], scores.ravel(), accepted.ravel())
    by_profile, verdicts = found.scores.reshape(scores.shape).T, found.relevant.reshape(scores.shape).T
    thresholds = (snapshot.filter(profile).threshold for profile in chosen)
    return [
        [
            {"profile": profile.id, "score": score, "threshold": threshold, "relevant": relevant}
            for score, relevant in zip(own_scores.tolist(), own_verdicts.tolist(), strict=True)
        ]
        for profile, threshold, own_scores, own_verdicts in zip(
            chosen, thresholds, by_profile, verdicts, strict=True
        )
    ]
