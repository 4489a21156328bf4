"""Choose the screening model's numbers by one pass over each, and measure them on a review that was left out.

uv run python -m benchmarks.fit.screening FOLDER
"""

import json
import sys
from dataclasses import asdict, replace
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from app.domain.choices import DEFAULT_ENCODER
from app.domain.content import contents_of
from benchmarks import corpora
from benchmarks.embeddings import CACHE, CachedEncoder
from benchmarks.quality import protocols
from benchmarks.quality.in_process import InProcess
from benchmarks.tables import header, row
from core.hyperparameters import ScreeningSettings
from core.models.adaptive import fit

START = ScreeningSettings(
    piece_scale=0.4, context_scale=0.05, encoder_scale=0.04, length_scale=0.003, cost=1.5, balance=0.7
)
FACTORS = 0.4, 2.5
SEEDS = range(100, 103)
"""Different from the seeds on which figures are reported."""


@cache
def _review(name: str) -> tuple[InProcess, np.ndarray]:
    records, encoder = corpora.load(Path(sys.argv[1]), name), CachedEncoder(CACHE, DEFAULT_ENCODER)
    system = InProcess(contents_of(records), encoder, fit)
    encoder.save()
    system.arrive(np.arange(len(records)))
    return system, np.array([bool(record.topics) for record in records])


@cache
def _loss(name: str, settings: ScreeningSettings) -> float:
    system, truth = _review(name)
    system.screen_with(settings)
    return float(np.mean([protocols.screening(system, truth, seed)[0] for seed in SEEDS]))


def _best(names: list[str]) -> ScreeningSettings:
    """Each number takes its best value with the others at their start."""

    def value_of(field: str, start: float) -> float:
        tried = [start, *(round(start * factor, 4) for factor in FACTORS)]
        return min(
            tried,
            key=lambda value: sum(np.log(_loss(name, replace(START, **{field: value}))) for name in names),
        )

    return ScreeningSettings(**{field: value_of(field, start) for field, start in asdict(START).items()})


def main() -> None:
    chosen = _best(list(corpora.REVIEWS))
    print(chosen)
    header("Review", "At the start", "Fitted on all", "Left out")
    for name in corpora.REVIEWS:
        left_out = _best([other for other in corpora.REVIEWS if other != name])
        row(name, *(f"{_loss(name, each):.3f}" for each in (START, chosen, left_out)))
    Path(str(files("core")), "fitted", "screening.json").write_text(
        json.dumps(asdict(chosen), indent=2) + "\n"
    )


if __name__ == "__main__":
    main()
