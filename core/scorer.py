"""Judge documents against every profile at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from core.arrays import Flags, Floats, Ints, kernel
from core.coverage import WHOLE
from core.decision import probabilities
from core.linear import Linear
from core.model import Model
from core.rows import Vocabulary
from core.vectors import Vectors

STACK_WIDTH = 1024
"""Profiles a stack: one document's margins then stay in the processor's first cache."""
DENSE_SHARE = 0.15
"""A term that this share of a stack's profiles weigh is added faster as a full row than as a list."""
SLICE = 512
"""Documents scored together, which bounds the memory that margins take."""


@kernel
def _invert(
    columns: Ints, weights: Floats, lengths: Ints, terms: int
) -> tuple[Ints, Floats, Ints, Ints, Floats]:
    """Turn each profile's term weights into each term's profile weights: a full row, or a list."""
    uses = np.bincount(columns, minlength=terms)
    dense_rows, starts, count = np.full(terms, -1, np.int32), np.zeros(terms + 1, np.int32), 0
    for term in range(terms):
        starts[term + 1] = starts[term]
        if uses[term] >= DENSE_SHARE * len(lengths):
            dense_rows[term] = count
            count += 1
        else:
            starts[term + 1] += uses[term]
    dense = np.zeros((count, len(lengths)), np.float32)
    profiles, values = np.empty(starts[-1], np.uint16), np.empty(starts[-1], np.float32)
    free, first = starts.copy(), 0
    for profile, length in enumerate(lengths):
        for at in range(first, first + length):
            term = columns[at]
            if dense_rows[term] >= 0:
                dense[dense_rows[term], profile] = weights[at]
            else:
                profiles[free[term]], values[free[term]] = profile, weights[at]
                free[term] += 1
        first += length
    return dense_rows, dense, starts, profiles, values


@kernel
def _add_terms(
    margins: Floats,
    rows: Ints,
    columns: Ints,
    weights: Floats,
    index: tuple[Ints, Floats, Ints, Ints, Floats],
) -> None:
    dense_rows, dense, starts, profiles, values = index
    found = np.zeros(np.diff(rows).max() + 4 if len(margins) else 0, np.int32)
    factors = np.zeros(len(found), np.float32)
    for row in range(len(margins)):
        total, count = margins[row], 0
        for at in range(rows[row], rows[row + 1]):
            term, weight = columns[at], weights[at]
            if term < 0:
                continue
            if dense_rows[term] >= 0:
                found[count], factors[count] = dense_rows[term], weight
                count += 1
            else:
                for entry in range(np.uint32(starts[term]), np.uint32(starts[term + 1])):
                    total[profiles[entry]] += weight * values[entry]
        # Four full rows at a time, since reading and writing the total is half of the work.
        factors[count : count + 4] = 0
        for at in range(0, count, 4):
            a, b, c, d = dense[found[at]], dense[found[at + 1]], dense[found[at + 2]], dense[found[at + 3]]
            of_a, of_b, of_c, of_d = factors[at], factors[at + 1], factors[at + 2], factors[at + 3]
            for profile in range(len(total)):
                total[profile] += (
                    of_a * a[profile] + of_b * b[profile] + of_c * c[profile] + of_d * d[profile]
                )


@kernel
def _add_coverage(
    margins: Floats, rows: Ints, columns: Ints, index: tuple[Ints, Ints, Floats], weights: Floats
) -> None:
    """Add what each document earns from the description terms that it holds; see `Coverage`."""
    starts, profiles, shares = index
    held = np.zeros(margins.shape[1], np.float32)
    for row in range(len(margins)):
        for is_summed in False, True:
            for term in columns[rows[row] : rows[row + 1]]:
                for entry in range(starts[term], starts[term + 1] if term >= 0 else 0):
                    profile = profiles[entry]
                    if not is_summed:
                        held[profile] += shares[entry]
                    else:
                        whole = held[profile] >= WHOLE
                        margins[row, profile] += (
                            weights[profile, 0] * held[profile] + weights[profile, 1] * whole
                        )
                        held[profile] = 0


@kernel
def _passing(margins: Floats, thresholds: Floats) -> tuple[Ints, Ints, Floats]:
    """The margins that reach their threshold, with their rows and columns."""
    rows, columns, count = np.empty(margins.size + 1, np.int32), np.empty(margins.size + 1, np.int32), 0
    for row in range(len(margins)):
        for column in range(len(thresholds)):
            rows[count], columns[count] = row, column
            count += margins[row, column] >= thresholds[column]
    passed = np.empty(count, np.float32)
    for at in range(count):
        passed[at] = margins[rows[at], columns[at]]
    return rows[:count], columns[:count], passed


class _Stack:
    """Linear models side by side: one matrix product for the dense blocks, and inverted indexes."""

    def __init__(self, models: list[Linear]) -> None:
        terms = np.concatenate([model.features for model in models])
        weights = np.concatenate([model.sparse_weights for model in models])
        lengths = np.array([len(model.features) for model in models])
        self._vocabulary = Vocabulary(terms)
        self._index = _invert(self._vocabulary.columns(terms), weights, lengths, len(self._vocabulary))
        self._dense = np.stack([model.dense_weights for model in models], axis=1)
        self._biases = np.array([model.bias for model in models], np.float32)

        coverages = [model.coverage for model in models]
        terms = np.concatenate([coverage.terms for coverage in coverages])
        self._described = Vocabulary(terms)
        columns = self._described.columns(terms)
        order = np.argsort(columns, kind="stable")
        profiles = np.repeat(np.arange(len(models)), [len(coverage.terms) for coverage in coverages])
        shares = np.concatenate([coverage.shares for coverage in coverages])
        self._coverage_index = np.append(0, np.bincount(columns).cumsum()), profiles[order], shares[order]
        self._coverage_weights = np.stack([model.coverage_weights for model in models])

    def __call__(self, documents: Vectors) -> Floats:
        margins: Floats = documents.dense @ self._dense
        margins += self._biases
        rows = documents.sparse
        _add_terms(margins, rows.starts, self._vocabulary.columns(rows.terms), rows.values, self._index)
        if len(self._described):
            columns = self._described.columns(rows.terms)
            _add_coverage(margins, rows.starts, columns, self._coverage_index, self._coverage_weights)
        return margins


@dataclass(frozen=True)
class _Group:
    """Profiles whose margins are computed together. One whose model has changed leaves an unused column."""

    margins: Callable[[Vectors], Floats]
    profiles: Ints
    decisions: Floats
    """Five rows: slopes, intercepts, flattenings, tail drops and thresholds."""
    live: Flags

    @classmethod
    def of(cls, models: Mapping[int, Model], margins: Callable[[Vectors], Floats]) -> _Group:
        decisions = [
            (each.slope, each.intercept, each.flattening, each.tail_drop, each.margin_threshold)
            for each in (model.decision for model in models.values())
        ]
        return cls(
            margins, np.array(list(models), np.uint32), np.array(decisions).T, np.ones(len(models), bool)
        )

    def without(self, profiles: Vocabulary) -> _Group:
        return _Group(
            self.margins, self.profiles, self.decisions, self.live & (profiles.columns(self.profiles) < 0)
        )

    def scores(self, margins: Floats, columns: Ints) -> Floats:
        return probabilities(margins, *(row[columns] for row in self.decisions[:4]))

    @cached_property
    def thresholds(self) -> Floats:
        return np.where(self.live, self.decisions[4], np.finfo(np.float32).max).astype(np.float32)


class Matches(NamedTuple):
    """Deliveries, as three columns."""

    documents: Ints
    profiles: Ints
    scores: Floats


class Scorer:
    """An unchanging set of models from one space, each under a profile number above zero.

    Changed profiles go into a small new stack, and small stacks merge as they come to match in size,
    so that feedback costs about the same with ten profiles as with ten thousand.
    """

    def __init__(self) -> None:
        self._linear: dict[int, Linear] = {}
        self._stacks: list[_Group] = []
        self._others: dict[int, Model] = {}
        self._other_stacks: dict[type[Model], _Group] = {}

    def changed(self, models: Mapping[int, Model | None]) -> Scorer:
        """A scorer in which some profiles have another model, or none."""
        moved, scorer = Vocabulary(np.array(list(models), np.uint32)), Scorer()
        pending = {profile: model for profile, model in models.items() if isinstance(model, Linear)}
        scorer._linear = self._linear | pending
        for profile in models.keys() - pending.keys():
            scorer._linear.pop(profile, None)
        new = {profile: model for profile, model in models.items() if model and profile not in pending}
        scorer._others = {p: model for p, model in self._others.items() if p not in models} | new
        kinds = {type(model) for p in models for model in (self._others.get(p), new.get(p)) if model}
        scorer._other_stacks = {k: stack for k, stack in self._other_stacks.items() if k not in kinds}
        for kind in kinds:
            if alike := {p: model for p, model in scorer._others.items() if type(model) is kind}:
                scorer._other_stacks[kind] = _Group.of(alike, kind.stacked(list(alike.values())))
        for stack in reversed(self._stacks):
            stack = stack.without(moved)
            live = stack.profiles[stack.live].tolist()
            small = len(live) <= 2 * len(pending) and len(stack.profiles) < STACK_WIDTH
            if small or 2 * len(live) < len(stack.profiles):
                pending |= {profile: scorer._linear[profile] for profile in live}
            else:
                scorer._stacks.insert(0, stack)
        profiles = list(pending)
        for at in range(0, len(profiles), STACK_WIDTH):
            members = {profile: pending[profile] for profile in profiles[at : at + STACK_WIDTH]}
            scorer._stacks.append(_Group.of(members, _Stack(list(members.values()))))
        return scorer

    def match(self, documents: Vectors) -> Matches:
        """Every pair of a document and a profile that accepts it."""
        found = [Matches(np.empty(0, np.int32), np.empty(0, np.uint32), np.empty(0))]
        for first, some in documents.slices(SLICE):
            for group in chain(self._stacks, self._other_stacks.values()):
                rows, columns, margins = _passing(group.margins(some), group.thresholds)
                found.append(Matches(rows + first, group.profiles[columns], group.scores(margins, columns)))
        return Matches(*map(np.concatenate, zip(*found, strict=True)))

    def judge(self, documents: Vectors, profiles: Vocabulary) -> tuple[Floats, Flags]:
        """Scores and verdicts, a row a document and a column a profile. Without a model they are 0 and no."""
        scores = np.zeros((len(documents), len(profiles)))
        accepted = np.zeros(scores.shape, bool)
        for group in chain(self._stacks, self._other_stacks.values()):
            places = profiles.columns(group.profiles)
            columns = np.flatnonzero(group.live & (places >= 0))
            for first, some in documents.slices(SLICE) if len(columns) else ():
                margins = group.margins(some)[:, columns]
                scores[first : first + len(some), places[columns]] = group.scores(margins, columns)
                accepted[first : first + len(some), places[columns]] = margins >= group.thresholds[columns]
        return scores, accepted
