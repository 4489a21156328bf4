"""Score documents without storing or learning anything."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from app.domain.documents import NewDocument
from app.domain.errors import TooLarge
from app.runtime.stream import Engine
from app.runtime.vectorizer import Readable
from app.services import profiles as profile_service
from app.storage import profiles
from core.model import Model
from core.rows import Vocabulary
from core.rules import Subject

MAX_SCORES = 1_000_000


def threshold_of(model: Model | None) -> float:
    return model.decision.threshold if model else 1.0


def score(
    engine: Engine, user: str, ids: Sequence[str] | None, posted: Sequence[NewDocument]
) -> list[dict[str, Any]]:
    """For each document, plain data in the shape of `Scores`: a million models would take seconds."""
    with engine.database.read() as connection:
        if ids is None:
            chosen = profiles.page(connection, user, 0, MAX_SCORES + 1)
        else:
            found = profiles.named(connection, user, ids)
            if missing := [id for id in ids if id not in found]:
                raise profile_service.unknown(missing[0])
            chosen = [found[id] for id in dict.fromkeys(ids)]
    if len(chosen) * len(posted) > MAX_SCORES:
        remedy = "Send fewer documents, or name fewer profiles."
        raise TooLarge(f"Documents times profiles may be at most {MAX_SCORES:,}. {remedy}", field="documents")
    numbers = np.array([profile.number for profile in chosen], np.uint32)
    snapshot, readable = engine.roster.snapshot(numbers.tolist()), list(map(Readable.of_posted, posted))
    scores, accepted = snapshot.scorer.judge(snapshot.fitter.vectorizer.posted(readable), Vocabulary(numbers))
    subjects = [Subject(document.title, document.text, document.source) for document in readable]
    rows, columns = np.indices(scores.shape).reshape(2, -1)
    broken = snapshot.directory.ruled_out(subjects, rows, numbers[columns]).reshape(scores.shape)
    scores[broken], accepted[broken] = 0, False
    heads = [(profile.id, threshold_of(snapshot.models[profile.number])) for profile in chosen]
    return [
        {
            "scores": [
                {"profile": id, "score": score, "threshold": threshold, "relevant": relevant}
                for (id, threshold), score, relevant in zip(heads, row, verdicts, strict=True)
            ]
        }
        for row, verdicts in zip(scores.tolist(), accepted.tolist(), strict=True)
    ]
