"""How the three published models, which each have one margin, are calibrated."""

import numpy as np

from core.arrays import Floats
from core.calibration import shipped
from core.decision import Decision, Goal
from core.evidence import Evidence
from core.space import FIRST_SPACE, Space
from core.thresholds import aimed
from core.training_set import TrainingSet


class Margins:
    """A model's held-out margins, as evidence on a scale that is the same for every model.

    `held_out` has those of the training set, which is in order of key, and then those of `space.unjudged`.
    `blank` is the margin of a document without terms.
    """

    def __init__(self, space: Space, training: TrainingSet, held_out: Floats, blank: float) -> None:
        self._per_day, self._blank = space.per_day, blank
        self._unit = max(float(np.sqrt(np.mean((held_out - blank) ** 2))), 1e-3) * 10
        scores, sample = self.scores(held_out), np.zeros((len(space.sample), 1), np.float32)
        labelled, rows = scores[: len(training)], space.sample_rows(training.keys)
        sample[space.unjudged(training.keys)], sample[rows[rows >= 0]] = (
            scores[len(training) :],
            labelled[rows >= 0],
        )
        labels = training.relevant, training.weights, training.origins
        self.evidence = Evidence(sample, labelled, np.zeros(1), *labels, rows, np.empty(0))

    def scores(self, margins: Floats) -> Floats:
        return ((margins - self._blank) / self._unit).astype(np.float32)[:, None]

    def _calibrated(self, blend: Floats) -> Decision:
        """With no stream to compare, a delivery is at least halfway from the irrelevant to the relevant."""
        evidence, decision = self.evidence, shipped("published").decide(self.evidence, blend)
        if len(evidence.sample) >= FIRST_SPACE:
            return decision
        margins = evidence.labelled @ blend
        levels = (
            margins[side].sum() / np.maximum(side.sum(), 1)
            for side in (evidence.relevant, ~evidence.relevant)
        )
        return decision.moved_to(max(float(sum(levels)) / 2, decision.margin_threshold))

    def decision(self, goal: Goal) -> Decision:
        blend = shipped("published").blend(self.evidence)
        found, scale = (
            aimed(self._calibrated(blend), self.evidence, blend, goal, self._per_day),
            blend.item() / self._unit,
        )
        slope = found.slope * scale
        return Decision(
            slope,
            found.intercept - slope * self._blank,
            found.margin_threshold / scale + self._blank,
            found.flattening,
        )
