"""Fit the default model's numbers, and write them to core/fitted/.

uv run --group benchmarks python -m benchmarks.fit CORPUS_FOLDER
"""

import os

# NumPy reads this when it is first imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import argparse
import json
import pickle
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

import core
from app.domain.choices import DEFAULT_ENCODER
from app.domain.content import contents_of
from benchmarks.corpora import family_of, load
from benchmarks.embeddings import CACHE, CachedEncoder
from benchmarks.fit import ablations, search, streams
from benchmarks.fit.snapshots import PublishedRecorder, Recorder, Snapshot, Untrained
from benchmarks.fit.training import ADAPTIVE, PUBLISHED, Trainer, TrainingSettings
from benchmarks.quality.protocols import MAX_STREAM_SIZE
from benchmarks.quality.systems import left_out_file
from core.calibration import Calibrator, shipped
from core.hyperparameters import FITTED, Fitted

FITTED_FOLDER = Path(core.__file__).with_name("fitted")
STEPS = ("search", "adaptive", "published", "left-out", "ablations")
SEEDS = {
    "first": range(1000, 1016),
    "search": range(2000, 2040),
    "adaptive": range(420),
    "published": range(3000, 3070),
}

_task: Callable[[Any], Any]


def _run_task(item: Any) -> Any:
    return _task(item)


def in_parallel(task: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """In forked processes, which share the corpora and the embeddings without copying them."""
    global _task
    _task = task
    with get_context("fork").Pool() as pool:
        return pool.map(_run_task, items, chunksize=1)


def write(calibrator: Calibrator, file: Path) -> None:
    def rounded(array: np.ndarray) -> list[Any]:
        return np.vectorize(lambda value: float(f"{value:.5g}"))(array).tolist()

    file.write_text(json.dumps(asdict(calibrator), default=rounded, separators=(",", ":")) + "\n")


@dataclass
class Fitting:
    recorder: Recorder
    cache: Path
    reuses: bool

    def _recorded(self, step: str, recorder: Recorder, seed: int) -> list[Snapshot]:
        file = self.cache / "snapshots" / f"{step}-{seed}.pickle"
        if not (self.reuses and file.exists()):
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(pickle.dumps(recorder(seed)))
        return pickle.loads(file.read_bytes())

    def snapshots(self, step: str, calibrator: Calibrator, fitted: Fitted) -> list[list[Snapshot]]:
        kind = PublishedRecorder if step == "published" else Recorder
        recorder = kind(self.recorder.corpora, self.recorder.embed, fitted, calibrator)
        return in_parallel(partial(self._recorded, step, recorder), SEEDS[step])


def _calibrator(by_stream: Sequence[Sequence[Snapshot]], how: TrainingSettings = ADAPTIVE) -> Calibrator:
    snapshots = [snapshot for some in by_stream for snapshot in some]
    return Trainer(snapshots).calibrator(np.arange(len(snapshots)), how)[0]


def _search(recorder: Recorder) -> Fitted:
    """One pass from the present numbers. Run it again until it changes none."""
    trial = search.Trial(recorder.corpora, recorder.embed, FITTED, shipped("adaptive"))
    precisions = np.vstack([found for found in in_parallel(trial, SEEDS["search"]) if len(found)]).mean(
        axis=0
    )
    print(f"Mean average precision {precisions[0]:.4f}, and its change with")
    for (_, name, value), precision in zip(search.neighbours(FITTED), precisions[1:], strict=True):
        print(f"  {name} = {value}: {precision - precisions[0]:+.4f}")
    fitted = search.improved(FITTED, precisions)
    (FITTED_FOLDER / "hyperparameters.json").write_text(json.dumps(asdict(fitted), indent=2) + "\n")
    return fitted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the corpora that docs/quality.md lists")
    parser.add_argument("--only", action="append", choices=STEPS, help="one step; may be repeated")
    parser.add_argument(
        "--cache", type=Path, default=CACHE, help="for embeddings, snapshots and left-out fits"
    )
    parser.add_argument(
        "--reuse", action="store_true", help="take the last run's snapshots, where there are any"
    )
    arguments = parser.parse_args()
    steps, embed = arguments.only or STEPS, CachedEncoder(arguments.cache, DEFAULT_ENCODER)
    corpora = {name: load(arguments.folder, name)[:MAX_STREAM_SIZE] for name in streams.SHARES}
    for name, records in corpora.items():
        embed(contents_of(records) + [(record.title, "") for record in records])
        if name in streams.ONE_SENTENCE_SHARES:
            embed([("", streams.one_sentence(record.text or record.title)) for record in records])
        embed.save()
    fitting = Fitting(Recorder(corpora, embed, FITTED, Untrained()), arguments.cache, arguments.reuse)
    fitted = _search(fitting.recorder) if "search" in steps else FITTED
    if not set(steps) - {"search"}:
        return
    # What a profile is taught depends on what it delivers, so the second round runs under the first's fit.
    first = _calibrator(fitting.snapshots("first", Untrained(), fitted))
    if "published" in steps:
        write(
            _calibrator(fitting.snapshots("published", first, fitted), PUBLISHED),
            FITTED_FOLDER / "published_calibrator.json",
        )
    by_stream = fitting.snapshots("adaptive", first, fitted)

    def fit_without(family: str | None) -> None:
        kept = [some for some in by_stream if some and family not in map(family_of, some[0].corpora)]
        file = (
            left_out_file(arguments.cache, family) if family else FITTED_FOLDER / "adaptive_calibrator.json"
        )
        write(_calibrator(kept), file)

    families = sorted(set(map(family_of, corpora))) if "left-out" in steps else []
    in_parallel(fit_without, [None] * ("adaptive" in steps) + families)
    if "ablations" in steps:
        print(*in_parallel(partial(ablations.measure, by_stream), ablations.WITHOUT), sep="\n")


if __name__ == "__main__":
    main()
