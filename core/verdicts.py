"""From a model's opinion and a profile's rules to a verdict."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.arrays import Flags, Floats, Ints
from core.model import Model
from core.query.percolator import Percolator
from core.query.values import Subject
from core.rules import Rules

MAX_CELLS = 2**24
"""Documents times queries that are matched together, which bounds the memory that it takes."""


class Verdicts(NamedTuple):
    """One entry for each pair of a document and a profile."""

    scores: Floats
    relevant: Flags
    allowed: Flags
    """False where a rule holds the document back."""


class RuleTable:
    """The rules of some profiles, one column each, matched all at once."""

    def __init__(self, rules: Sequence[Rules]) -> None:
        self._forcing = np.flatnonzero([bool(each.always) for each in rules])
        restricting = np.flatnonzero([each.restricts for each in rules])
        programs = [rules[column].programs[1] for column in self._forcing.tolist()]
        programs += [rules[column].programs[0] for column in restricting.tolist()]
        # The last two queries stand in for the rules that a profile lacks.
        self._forced_by, self._allowed_by = np.full(len(rules), -1), np.full(len(rules), -2)
        self._forced_by[self._forcing] = np.arange(len(self._forcing))
        self._allowed_by[restricting] = np.arange(len(self._forcing), len(programs))
        self._percolator = Percolator([*programs, *Rules().programs]) if programs else None
        self.batch_size = MAX_CELLS // (len(programs) + 2)
        """How many documents to give at once."""

    def __bool__(self) -> bool:
        return self._percolator is not None

    def apply(
        self, subjects: Sequence[Subject], rows: Ints, columns: Ints, scores: Floats, accepted: Flags
    ) -> Verdicts:
        """A document that breaks a rule scores 0. Any other that matches `always` scores 1."""
        if self._percolator is None:
            return Verdicts(scores, accepted, np.ones(len(rows), bool))
        matched = self._percolator.match(subjects)
        allowed, forced = matched[rows, self._allowed_by[columns]], matched[rows, self._forced_by[columns]]
        return Verdicts(np.maximum(scores, forced) * allowed, (accepted | forced) & allowed, allowed)

    def deliveries(
        self, subjects: Sequence[Subject], rows: Ints, columns: Ints, scores: Floats
    ) -> tuple[Ints, Ints, Floats]:
        """From the pairs that models accept to those that are delivered, as rows, columns and scores."""
        if self._percolator is None:
            return rows, columns, scores
        matched = self._percolator.match(subjects)
        unforced = ~matched[rows, self._forced_by[columns]]
        forced_rows, queries = np.divmod(np.flatnonzero(matched[:, : len(self._forcing)]), len(self._forcing))
        rows, columns = (
            np.append(rows[unforced], forced_rows),
            np.append(columns[unforced], self._forcing[queries]),
        )
        allowed = matched[rows, self._allowed_by[columns]]
        return rows[allowed], columns[allowed], np.append(scores[unforced], np.ones(len(queries)))[allowed]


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
