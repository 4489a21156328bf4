"""What the default model promises whatever the calibrator predicts."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.decision import Decision
from core.hyperparameters import HAND_SET
from core.linear import Linear
from core.model import Model
from core.space import FIRST_SPACE, MAX_YOUNG
from core.training_set import TrainingSet

ABOVE_BLANK = 0.01
"""A text of unknown words has a margin of about 0. This share of the examples' level clears it."""
MAX_EXAMPLES = 16
"""So many relevant examples give their level well enough."""


def excluding(model: Linear, level: float) -> Linear:
    """What a description excludes costs half the margin of a relevant example, which is `level`, at least."""
    shares, factor = model.coverage.shares, max(level / 2 / max(model.coverage_weights[0], 1e-6), 1)
    return replace(
        model,
        coverage=replace(model.coverage, shares=np.where(shares < 0, np.float32(factor) * shares, shares)),
    )


def bounded(model: Model, training: TrainingSet, sample_size: int) -> Decision:
    """A near copy of a relevant example is delivered, and a text of unknown words is not.

    With no stream to compare, one shared word is not enough either.
    """
    order, decision = training.order(), model.decision
    relevant = order[training.relevant[order]]
    level = float(model.margins(training.documents.take(relevant[:MAX_EXAMPLES])).mean())
    lowest = (
        HAND_SET.min_likeness / len(relevant) * level if sample_size < FIRST_SPACE else ABOVE_BLANK * level
    )
    return decision.moved_to(min(max(decision.margin_threshold, lowest), HAND_SET.near_copy * level))


def exploring(decision: Decision, training: TrainingSet, sample_size: int, shortness: float) -> Decision:
    """On a young stream of short texts, deliver more: only deliveries bring labels."""
    if sample_size < FIRST_SPACE:
        return decision
    youth, relevant = max(1 - sample_size / MAX_YOUNG, 0), float(training.weights[training.relevant].sum())
    lowered = HAND_SET.exploration * youth * shortness / max(relevant, 1) ** 0.5 / decision.slope
    return replace(decision, margin_threshold=decision.margin_threshold - lowered)


def with_delivery_floor(
    decision: Decision, margins: Floats, alone: Model, count: int, irrelevant: TrainingSet
) -> Decision:
    """Deliver at least the `count` of the sample that the description and examples deliver `alone`.

    The first labels go to the most typical documents, and would otherwise narrow the profile to those.
    Only an irrelevant label on such a delivery lowers the count. It holds for each row of `margins`.
    """
    if count := int(
        count * HAND_SET.guarantee_kept ** (irrelevant.weights @ alone.accepts(irrelevant.documents))
    ):
        return decision.moved_to(min(decision.margin_threshold, float(np.sort(margins)[:, -count].min())))
    return decision
