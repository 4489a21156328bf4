"""What the calibrator knows of a profile, and the statistics that it takes from that."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Flags, Floats, Ints
from core.training_set import Origin

_QUANTILES = np.array([0.1, 0.7, 0.8, 0.9, 0.95, 0.98, 0.995, 1])
_TINY = 0.005
"""Added to a spread of cosines, which is zero without a sample."""


def _mean(values: Floats, weights: Floats) -> Floats:
    mean: Floats = weights @ values / max(float(weights.sum()), 1e-9)
    return mean


def _quantiles(rising: Floats, shares: Floats) -> Floats:
    return rising[(shares * (len(rising) - 1) + 0.5).astype(int)] if len(rising) else np.zeros(len(shares))


@dataclass(frozen=True)
class Evidence:
    """A model's component scores, a row a document. Each is held out: its document had no part in it."""

    sample: Floats
    labelled: Floats
    fitted: Floats
    """One row: the mean of the relevant examples, not held out."""
    relevant: Flags
    weights: Floats
    origins: Ints
    sample_rows: Ints
    """Each training example's row in the sample, or -1."""
    facts: Floats
    """What else the model can say of the profile and the stream."""

    def within(self, kept: Flags) -> Evidence:
        """The same with only some documents of the sample."""
        if kept.all():
            return self
        rows = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
        return replace(self, sample=self.sample[kept], sample_rows=rows[self.sample_rows])

    @cached_property
    def _sides(self) -> tuple[Floats, Floats]:
        """The weights of the relevant documents and of the irrelevant. A description is no document."""
        weights = self.weights * (self.origins != Origin.DESCRIPTION)
        return weights * self.relevant, weights * ~self.relevant

    @cached_property
    def unjudged(self) -> Flags:
        unjudged = np.ones(len(self.sample) + 1, bool)
        unjudged[self.sample_rows] = False
        return unjudged[:-1]

    @cached_property
    def _counts(self) -> Floats:
        (up, down), size = self._sides, len(self.sample)
        ups, downs, sampled = float(up.sum()), float(down.sum()), self.sample_rows >= 0
        implicit, described = (
            self.origins == Origin.IMPLICIT,
            float((self.origins == Origin.DESCRIPTION).any()),
        )
        return np.array(
            [
                *np.log1p([ups, downs, size]),
                *(1 + np.array([ups, downs, size])) ** -0.5,
                min(ups, 1),
                downs / (ups + downs + 1),
                described,
                described / (1 + ups),
                described / (1 + ups) ** 0.5,
                up @ (self.origins == Origin.EXAMPLE) / (ups + 1),
                up @ implicit / (ups + 1),
                down @ implicit / (downs + 1),
                np.sqrt(up @ sampled / (size + 1)),
                np.sqrt(down @ sampled / (size + 1)),
                *self.facts,
            ]
        )

    @cached_property
    def component_statistics(self) -> Floats:
        """The counts of labels, and how each component spreads the sample and the labels."""
        size, (up, down) = max(len(self.sample), 1), self._sides
        each = np.full(len(self.sample), 1 / size, np.float32)
        mean = each @ self.sample
        centred = self.sample - mean
        squares = centred * centred
        spread = np.sqrt(each @ squares) + _TINY
        skew = each @ (squares * centred) / spread**3
        levels = [
            (_mean(self.labelled, side) - mean) / spread * np.minimum(side.sum(), 1) for side in (up, down)
        ]
        return np.concatenate([self._counts, np.log(spread), np.arcsinh([skew, *levels]).ravel()])

    def margins(self, blend: Floats) -> tuple[Floats, Floats, float]:
        """The margins of the sample and of the training set, less the sample's median, which comes last."""
        sample, labelled = self.sample @ blend, self.labelled @ blend
        sampled = self.sample_rows >= 0
        sample[self.sample_rows[sampled]] = labelled[sampled]
        usual = float(np.sort(sample)[len(sample) // 2]) if len(sample) else 0.0
        return sample - usual, labelled - usual, usual

    def margin_statistics(self, blend: Floats) -> Floats:
        """The same, and where the sample and the labels lie along the blended margin."""
        sample, labelled, usual = self.margins(blend)
        rising, unjudged, (up, down) = np.sort(sample), np.sort(sample[self.unjudged]), self._sides
        relevant, irrelevant = np.sort(labelled[up > 0]), np.sort(labelled[down > 0])
        levels = np.concatenate(
            [
                [_mean(labelled, up), _mean(labelled, down), self.fitted @ blend - usual],
                _quantiles(relevant, np.array([0.1, 0.3, 0.9])),
                _quantiles(irrelevant, np.array([0.5, 0.9])),
                [_best_split(labelled, up, down), *_upper_cluster(rising)],
            ]
        )
        shares_above = (len(rising) - rising.searchsorted(levels) + 1) / (len(rising) + 2)
        spreads = [np.sqrt(_mean((labelled - levels[at]) ** 2, side)) for at, side in enumerate((up, down))]
        pairs = irrelevant.searchsorted(relevant).sum() + 0.5, len(relevant) * len(irrelevant) + 1
        return np.concatenate(
            [
                self.component_statistics,
                levels,
                np.log(shares_above),
                _quantiles(rising, _QUANTILES),
                _quantiles(unjudged, _QUANTILES[-4:]),
                [*spreads, usual, pairs[0] / pairs[1]],
            ]
        )


def _best_split(margins: Floats, up: Floats, down: Floats) -> float:
    """The margin that parts the labels with the highest F1."""
    order = np.argsort(-margins, kind="stable")
    f1 = np.cumsum(up[order]) / (np.cumsum((up + down)[order]) + up.sum() + 1e-9)
    closeness = np.exp(100 * (f1 - f1.max())) * ((up + down)[order] > 0)
    return float(_mean(margins[order], closeness))


def _upper_cluster(rising: Floats) -> tuple[float, float]:
    """Otsu's (1979) split of the upper half of the sample, and the mean above it."""
    falling = rising[: len(rising) // 2 : -1].astype(np.float64)
    if len(falling) < 2:
        return 0.0, 0.0
    counts, sums = np.arange(1, len(falling)), np.cumsum(falling)
    above, below = sums[:-1] / counts, (sums[-1] - sums[:-1]) / counts[::-1]
    between = counts * counts[::-1] * (above - below) ** 2
    closeness = np.exp(50 * (between / max(between.max(), 1e-9) - 1))
    return float(_mean(falling[:-1], closeness)), float(_mean(above, closeness))
