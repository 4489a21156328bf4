"""From a model's opinion and a profile's rules to a verdict."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.arrays import Flags, Floats, Ints
from core.model import Model
from core.rules import Rules, Subject


class Verdicts(NamedTuple):
    """One entry for each pair of a document and a profile."""

    scores: Floats
    relevant: Flags
    rules: dict[int, str]
    """By entry, the rule that decided in the model's place."""


class RuleTable:
    """The rules of some profiles, one column each."""

    def __init__(self, rules: Sequence[Rules]) -> None:
        self._rules, self._has_rules = rules, np.array([bool(each) for each in rules])

    def apply(
        self, subjects: Sequence[Subject], rows: Ints, columns: Ints, scores: Floats, accepted: Flags
    ) -> Verdicts:
        """A document that breaks a rule scores 0 and is held back."""
        pairs = np.flatnonzero(self._has_rules[columns]).tolist()
        broken = {
            at: rule for at in pairs if (rule := self._rules[columns[at]].broken_by(subjects[rows[at]]))
        }
        if broken:
            scores, accepted = scores.copy(), accepted.copy()
            scores[list(broken)], accepted[list(broken)] = 0, False
        return Verdicts(scores, accepted, broken)


class Filter(NamedTuple):
    """One profile's rules and model. Without a model, every score is 0."""

    model: Model | None
    rules: Rules

    @property
    def threshold(self) -> float:
        return self.model.decision.threshold if self.model else 1.0

    def verdicts(self, subjects: Sequence[Subject], margins: Floats) -> Verdicts:
        rows = np.arange(len(subjects))
        scores: Floats = np.zeros(len(rows))
        accepted: Flags = np.zeros(len(rows), bool)
        if self.model:
            scores, accepted = (
                self.model.decision.scores(margins),
                margins >= self.model.decision.margin_threshold,
            )
        return RuleTable([self.rules]).apply(subjects, rows, np.zeros_like(rows), scores, accepted)
