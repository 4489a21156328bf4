"""ASReview's default model, run by its own code on its own features. It ranks, and has no threshold."""

from collections.abc import Mapping, Sequence
from contextlib import chdir
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from app.connectors.files.records import Record
from benchmarks.quality.protocols import Labels

# Importing ASReview writes synergy_cache.sqlite to the working directory. The folder is removed at exit.
_scratch = TemporaryDirectory(ignore_cleanup_errors=True)
with chdir(_scratch.name):
    from asreview import ActiveLearningCycle
    from asreview.models.models import get_ai_config


class ASReviewPeer:
    def __init__(self, records: Sequence[Record]) -> None:
        self._learner = ActiveLearningCycle.from_meta(get_ai_config()["value"])
        texts = [(record.title, record.text) for record in records]
        self._features = self._learner.transform(pd.DataFrame(texts, columns=["title", "abstract"]))
        self._verdicts: dict[str, Any] = {}

    def arrive(self, places: object) -> None:
        """It has all the records from the start."""

    def create(self, profile: str, settings: Mapping[str, Any]) -> None:
        self._verdicts[profile] = np.full(self._features.shape[0], -1)

    def teach(self, labels: Labels) -> None:
        for profile, verdicts in labels.items():
            self._verdicts[profile][list(verdicts)] = list(verdicts.values())

    def queue(self, profile: str, limit: int) -> list[int]:
        read = (verdicts := self._verdicts[profile]) >= 0
        self._learner.fit(self._features[read], verdicts[read])
        return np.flatnonzero(~read)[self._learner.rank(self._features[~read])[:limit]].tolist()
