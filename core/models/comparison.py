"""Whether a new model should replace the one that serves, by cross-validation on the same labels."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Floats, Ints
from core.decision import Goal
from core.measures import average_precision, f1, recall
from core.model import Learner, Progress
from core.models.folds import NEVER_HELD_OUT, folds_of
from core.space import Space
from core.training_set import TrainingSet

FOLDS = 5
FOLDS_OF_MANY, MANY = 3, 1000
"""With many labels fewer folds decide as surely, and sooner."""
MIN_OF_EACH = 5
"""With fewer relevant or irrelevant labels, no win is clear."""
MIN_GAIN = 0.01
MIN_CONFIDENCE = 0.95
RESAMPLES = 400
FLOOD = 1.5
"""A winner may deliver this many times more of the stream than its verdicts on the labels explain."""
SILENT = 0.2
"""An incumbent with less recall says nothing of how much there is to deliver."""


@dataclass(frozen=True)
class Comparison:
    """Measures on held-out labels. All are 0 where there were too few labels to hold any out."""

    labels: float = 0.0
    challenger_f1: float = 0.0
    incumbent_f1: float = 0.0
    challenger_average_precision: float = 0.0
    incumbent_average_precision: float = 0.0
    challenger_delivered: float = 0.0
    """The share of the unjudged stream that it would deliver."""
    incumbent_delivered: float = 0.0
    confidence: float = 0.0
    """The share of resamples of the labels in which the challenger is ahead."""
    enough_labels: bool = False
    surely_ahead: bool = False
    ranks_as_well: bool = False
    floods: bool = False
    clear_win: bool = False


@dataclass
class _Results:
    scores: Floats
    accepted: Flags
    delivered: float = 0.0


def compare(
    space: Space,
    training: TrainingSet,
    goal: Goal,
    challenger: Learner,
    incumbent: Learner,
    progress: Progress,
) -> Comparison:
    """The challenger wins clearly if it is surely ahead, ranks no worse, and does not flood the stream.

    Ahead means by F1. Under any goal but `balanced` the threshold is given, so it means by ranking.
    """
    training = training.ordered()
    count = FOLDS if len(training) < MANY else FOLDS_OF_MANY
    folds = folds_of(training, count)
    judged = folds != NEVER_HELD_OUT
    truth = training.relevant[judged]
    if len(np.unique(training.keys[judged & training.relevant])) < 2:
        return Comparison()
    stream = space.sample.take(space.unjudged(training.keys))
    new, old = (_Results(np.zeros(len(truth)), np.zeros(len(truth), bool)) for _ in range(2))
    for fold in np.unique(folds[judged]).tolist():
        rest = training.take(np.flatnonzero(folds != fold))
        held_out, places = training.documents.take(np.flatnonzero(folds == fold)), folds[judged] == fold
        for learner, results in (challenger, new), (incumbent, old):
            progress(fold / count)
            model = learner(space, rest, goal)
            margins = model.margins(held_out)
            results.scores[places] = model.decision.scores(margins)
            results.accepted[places] = margins >= model.decision.margin_threshold
            results.delivered += float(model.accepts(stream).sum() / max(len(stream), 1) * places.mean())
    progress(1)
    return _judge(truth, new, old, goal)


def _judge(truth: Flags, new: _Results, old: _Results, goal: Goal) -> Comparison:
    def merit(results: _Results, rows: Ints) -> float:
        if goal.kind == "balanced":
            return f1(truth[rows], results.accepted[rows])
        return average_precision(truth[rows], results.scores[rows])

    def gain(rows: Ints) -> float:
        return merit(new, rows) - merit(old, rows)

    resamples = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    confidence = np.mean([gain(rows) > 0 for rows in resamples])
    new_ranking, old_ranking = average_precision(truth, new.scores), average_precision(truth, old.scores)
    # Labels are mostly of documents that were delivered, so they cannot show a flood of others.
    explained = (old.delivered + 0.002) * (new.accepted.sum() + 1) / (old.accepted.sum() + 1)
    enough_labels = bool(min(truth.sum(), (~truth).sum()) >= MIN_OF_EACH)
    surely_ahead = bool(gain(np.arange(len(truth))) >= MIN_GAIN and confidence >= MIN_CONFIDENCE)
    ranks_as_well = bool(new_ranking >= old_ranking - MIN_GAIN)
    floods = bool(new.delivered > FLOOD * explained and recall(truth, old.accepted) >= SILENT)
    return Comparison(
        float(len(truth)),
        f1(truth, new.accepted),
        f1(truth, old.accepted),
        new_ranking,
        old_ranking,
        new.delivered,
        old.delivered,
        float(confidence),
        enough_labels,
        surely_ahead,
        ranks_as_well,
        floods,
        clear_win=enough_labels and surely_ahead and ranks_as_well and not floods,
    )
