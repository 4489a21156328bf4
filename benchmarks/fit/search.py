"""Choose the numbers of the space and the ranking model, one at a time, by mean average precision."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from app.connectors.files.records import Record
from benchmarks.fit import episodes, streams
from benchmarks.quality.in_process import Embed, InProcess, no_encoder
from core.arrays import Floats
from core.calibration import Calibrator
from core.hyperparameters import Fitted
from core.measures import average_precision
from core.models.adaptive import Fit

GRID = {
    "terms": {"idf_power": (1, 1.2, 1.4, 1.6), "pivot": (0, 0.1, 0.25, 0.5)},
    "context": {
        "reflections": (0, 1, 2, 3),
        "neighbours": (5, 10, 20),
        "hops": (2, 5, 10),
        "smoothing": (0, 0.4, 0.6, 0.8),
        "ridge": (0.5, 1, 2, 4),
    },
    "ranking": {
        "context_scale": (0, 0.4, 0.8, 1.6),
        "encoder_scale": (0, 0.8, 1.5, 3),
        "short_text_terms": (10, 20, 40, 80),
        "bias_scale": (0, 0.1, 0.4, 1),
        "keyword_scale": (0, 4, 8, 15, 30),
        "irrelevant_cost": (0.25, 0.5, 1, 2),
        "background_cost": (0, 0.06, 0.1, 0.2, 0.4),
        "border_cost": (0.25, 0.5, 1, 2),
    },
}
MIN_GAIN = 0.0015
"""About two standard errors. A smaller gain is chance, and changes nothing."""


def _with(fitted: Fitted, group: str, name: str, value: float) -> Fitted:
    return replace(fitted, **{group: replace(getattr(fitted, group), **{name: value})})


def neighbours(fitted: Fitted) -> Iterator[tuple[str, str, float]]:
    """For each number, the values next to its own in the grid, and 0 where that turns a part off."""
    for group, grids in GRID.items():
        for name, grid in grids.items():
            at = grid.index(getattr(getattr(fitted, group), name))
            yield from (
                (group, name, v) for place, v in enumerate(grid) if abs(place - at) == 1 or (v == 0 and at)
            )


@dataclass
class Trial:
    """Measures the current numbers and each neighbour, on the profiles of one seed's stream at one moment."""

    corpora: Mapping[str, Sequence[Record]]
    embed: Embed
    fitted: Fitted
    calibrator: Calibrator

    def __call__(self, seed: int) -> Floats:
        """One row a profile, and one column for the current numbers and then for each neighbour."""
        stream, candidate = streams.draw(self.corpora, seed), self.fitted
        system = InProcess(
            stream.contents,
            self.embed if stream.with_encoder else no_encoder,
            lambda space, training, goal: Fit(space, training, candidate.ranking).model(
                self.calibrator, goal
            ),
            self.fitted,
            stream.fields,
        )
        moments = islice(episodes.replay(system, stream, seed), np.random.default_rng(seed).integers(40, 200))
        people = {p.profile: p for p in moments if p.interest.truth[stream.tested].any()}
        columns, built = [], None
        for candidate in [self.fitted, *(_with(self.fitted, *change) for change in neighbours(self.fitted))]:
            if built != (candidate.terms, candidate.context) and stream.history:
                system.stream.fitted, built = candidate, (candidate.terms, candidate.context)
                system.stream.publish()
            tested, column = system.stream.vectors.take(stream.tested), []
            for name, person in people.items():
                system.forget(name)
                column.append(
                    average_precision(
                        person.interest.truth[stream.tested], system.model(name).margins(tested)
                    )
                )
            columns.append(column)
        return np.array(columns).T


def improved(fitted: Fitted, precisions: Floats) -> Fitted:
    """Move each number to its best neighbour, given the mean of each column of the trials."""
    changes = sorted(zip(precisions[1:] - precisions[0], neighbours(fitted), strict=True))
    for gain, change in changes:
        if gain >= MIN_GAIN:
            fitted = _with(fitted, *change)
    return fitted
