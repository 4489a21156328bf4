"""What each component of the default model is worth: the calibrator is fitted again without it."""

from collections.abc import Sequence

import numpy as np

from benchmarks.fit.snapshots import Snapshot
from benchmarks.fit.training import Trainer
from core.arrays import Floats
from core.models.components import NAMES

WITHOUT = ("nothing", "border", "description", "feedback", "coverage")
TESTED_EVERY = 3
"""One stream in so many is kept out of the fit, and measured."""


def _f1(trainer: Trainer, delivered: Floats) -> Floats:
    passed = trainer.shares * delivered
    return (
        2 * (passed * trainer.relevant).sum(axis=1) / (passed.sum(axis=1) + trainer.prevalence[:, 0] + 1e-9)
    )


def _average_precision(trainer: Trainer, log_odds: Floats) -> Floats:
    order = np.argsort(-log_odds, axis=1)
    shares, relevant = (
        np.take_along_axis(each, order, axis=1) for each in (trainer.shares, trainer.relevant)
    )
    precisions = np.cumsum(shares * relevant, axis=1) / (np.cumsum(shares, axis=1) + 1e-9)
    return (shares * relevant * precisions).sum(axis=1) / (trainer.prevalence[:, 0] + 1e-9)


def measure(by_stream: Sequence[Sequence[Snapshot]], without: str) -> str:
    snapshots = [snapshot for some in by_stream for snapshot in some]
    tested = np.repeat(np.arange(len(by_stream)) % TESTED_EVERY == 0, list(map(len, by_stream)))
    trainer = Trainer(snapshots, np.array([without not in name for name in NAMES], np.float32))
    _, log_odds, thresholds = trainer.calibrator(np.flatnonzero(~tested))
    tested &= trainer.prevalence[:, 0] > 0
    starts = np.array([snapshot.start for snapshot in snapshots])
    labels = np.array([len(snapshot.evidence.relevant) for snapshot in snapshots])
    groups = {
        "all": tested,
        "a sentence alone": tested & (starts == "description") & (labels == 1),
        "a name": tested & (starts == "name"),
        "under ten labels": tested & (starts == "labels") & (labels < 10),
        "reviews": tested
        & np.array([min(snapshot.corpora).startswith("screening") for snapshot in snapshots]),
    }
    f1, ranking = _f1(trainer, log_odds >= thresholds), _average_precision(trainer, log_odds)
    cells = [f"{name} {f1[rows].mean():.3f} / {ranking[rows].mean():.3f}" for name, rows in groups.items()]
    fixed = _f1(trainer, log_odds >= np.median(thresholds))[tested].mean()
    return f"Without {without}, F1 / average precision: {'; '.join(cells)}. One threshold: {fixed:.3f}"
