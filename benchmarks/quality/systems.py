"""What an experiment is run on: Tamiz in several forms, and the peers."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from app.connectors.files.records import Record
from app.domain.choices import DEFAULT_ENCODER
from app.domain.content import contents_of
from benchmarks.corpora import family_of
from benchmarks.embeddings import CachedEncoder
from benchmarks.quality.in_process import InProcess, no_encoder
from benchmarks.quality.peers import LIBRARIES, EmbeddingFeatures, EncoderPeer, Peer, TfIdfFeatures
from benchmarks.quality.protocols import Filter
from benchmarks.quality.service import tamiz
from core.calibration import Calibrator, shipped
from core.decision import Goal
from core.model import Model
from core.models.adaptive import Fit
from core.space import Space
from core.training_set import TrainingSet

Start = Callable[[], AbstractContextManager[Filter]]

KINDS = {
    "left-out": "in process, with the calibrator that `benchmarks.fit` fitted without the corpus",
    "no-encoder": "the same without the sentence encoder",
    "shipped": "in process, with the calibrator that Tamiz ships",
    "service": "a real service with default settings",
    "encoder-peer": "logistic regression on sentence embeddings",
    "term-peers": "LinearSVC, River and Vowpal Wabbit",
    "asreview": "ASReview, for screening",
}
ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENGLISH = ("reuters21578", "20newsgroups", "screening")
PEER_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5)


def left_out_file(cache: Path, family: str) -> Path:
    return cache / f"calibrator-without-{family}.json"


def _opened(system: Callable[..., Filter], *arguments: object) -> Start:
    return lambda: nullcontext(system(*arguments))


@dataclass
class Systems:
    kind: str
    cache: Path

    @cached_property
    def _encoders(self) -> dict[bool, CachedEncoder]:
        """By whether the text is English."""
        return {
            False: CachedEncoder(self.cache, DEFAULT_ENCODER),
            True: CachedEncoder(self.cache, ENGLISH_ENCODER),
        }

    def save(self) -> None:
        for encoder in self._encoders.values():
            encoder.save()

    def _calibrator(self, corpus: str) -> Calibrator:
        if self.kind == "shipped":
            return shipped("adaptive")
        if not (file := left_out_file(self.cache, family_of(corpus))).exists():
            raise SystemExit(f"There is no {file}. Run benchmarks.fit first, or give --system shipped.")
        return Calibrator.from_json(json.loads(file.read_bytes()))

    def __call__(self, corpus: str, records: Sequence[Record]) -> Iterator[tuple[str, list[Start]]]:
        """Each system's name, and a way to start it with each of its settings. The best is reported."""
        contents = contents_of(records)
        if self.kind == "service":
            yield self.kind, [partial(tamiz, records)]
        elif self.kind == "asreview":
            # It brings a web application with it, so it is not among this project's dependencies.
            from benchmarks.quality.asreview_peer import ASReviewPeer

            yield self.kind, [_opened(ASReviewPeer, records)]
        elif self.kind == "term-peers":
            features = TfIdfFeatures(records)
            for name, library in LIBRARIES.items():
                yield name, [_opened(Peer, features, library, threshold) for threshold in library.thresholds]
        elif self.kind == "encoder-peer":
            embedded = EmbeddingFeatures(contents, self._encoders[family_of(corpus) in ENGLISH])
            yield self.kind, [_opened(EncoderPeer, embedded, threshold) for threshold in PEER_THRESHOLDS]
        else:
            calibrator = self._calibrator(corpus)
            embed = no_encoder if self.kind == "no-encoder" else self._encoders[False]

            def learn(space: Space, training: TrainingSet, goal: Goal) -> Model:
                return Fit(space, training).model(calibrator, goal)

            yield self.kind, [_opened(InProcess, contents, embed, learn)]
