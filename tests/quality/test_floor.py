"""A floor under the default model's quality, which each block and the calibrator are needed to stay above."""

import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from app.domain.content import Readable, contents_of
from app.evaluation.stream import Stream
from app.runtime.profile_texts import encode_writing, written
from app.runtime.vectorizer import read_documents
from core.calibration import Calibrator
from core.decision import Decision, Goal
from core.features.context import ContextBlock
from core.features.encoder import EncoderBlock
from core.features.random_indexing import RandomIndexing
from core.features.terms import TermBlock
from core.measures import f1
from core.models.adaptive import fit
from core.rows import Rows
from core.vectors import Vectors
from tests.quality import corpus

RECORDED = corpus.recorded()
THEMES = 12


def embed(contents):
    return np.array([RECORDED[title + text] for title, text in contents])


def stream_of(readable, arrived, encoder=None):
    stream = Stream(contents_of(readable), read_documents(readable, encoder), RandomIndexing())
    stream.arrive(np.arange(arrived))
    return stream


@cache
def stories():
    """Two stories on one theme share few of its many words. One story in nine holds “zephyr”."""
    rng, found = random.Random(0), []
    common, often = [f"common{word}" for word in range(500)], [1 / (rank + 3) for rank in range(500)]
    for number in range(1200):
        own = [f"theme{number % THEMES}word{rng.randrange(150)}" for _ in range(6)]
        words = own + rng.choices(common, often, k=24) + ["zephyr"] * (rng.random() < 1 / 9)
        found.append(Readable("", " ".join(words), None, {"region": rng.choice("abcdefg")}))
    return found


def from_labels(truths, labelled):
    stream, later = stream_of(stories(), 800), np.arange(800, 1200)
    models = [fit(stream.space, stream.training_set(labelled(truth), truth), Goal()) for truth in truths]
    documents = stream.vectors.take(later)
    return np.mean(
        [f1(truth[later], model.accepts(documents)) for truth, model in zip(truths, models, strict=True)]
    )


def headlines_from_a_sentence_in_any_language():
    stream = stream_of(
        [Readable(headline, "") for headline in corpus.HEADLINES], len(corpus.HEADLINES), embed
    )
    trainings = (
        encode_writing(stream.space, embed, written(text, [])) for text in corpus.DESCRIPTIONS.values()
    )
    verdicts = (fit(stream.space, training, Goal()).accepts(stream.vectors) for training in trainings)
    return np.mean(
        [
            f1(np.array(corpus.TOPICS) == topic, said)
            for topic, said in zip(corpus.DESCRIPTIONS, verdicts, strict=True)
        ]
    )


def themes_from_three_examples():
    return from_labels(
        [np.arange(1200) % THEMES == theme for theme in range(THEMES)],
        lambda truth: np.flatnonzero(truth)[:3],
    )


def one_word_across_themes():
    return from_labels([np.array(["zephyr" in story.text for story in stories()])], lambda _: np.arange(100))


def a_region_across_themes():
    truths = [np.array([story.metadata["region"] == region for story in stories()]) for region in "abc"]
    return from_labels(truths, lambda _: np.arange(60))


FLOORS = {
    headlines_from_a_sentence_in_any_language: 0.75,
    themes_from_three_examples: 0.85,
    one_word_across_themes: 0.8,
    a_region_across_themes: 0.9,
}


@pytest.mark.parametrize("scenario", FLOORS)
def test_f1_stays_above_its_floor(scenario):
    assert scenario() >= FLOORS[scenario]


def zeroed(block):
    encode = block.encode

    def encode_nothing(*arguments, **options):
        found = encode(*arguments, **options)
        return replace(found, values=0 * found.values) if isinstance(found, Rows) else 0 * found

    return block, "encode", encode_nothing


@pytest.mark.parametrize(
    ("switched_off", "scenario"),
    [
        (zeroed(TermBlock), one_word_across_themes),
        (zeroed(ContextBlock), themes_from_three_examples),
        (zeroed(EncoderBlock), headlines_from_a_sentence_in_any_language),
        ((Vectors, "sparse", Vectors.weighted), a_region_across_themes),
        (
            (Calibrator, "decide", lambda self, evidence, blend: Decision(1, 0, evidence.fitted @ blend / 2)),
            headlines_from_a_sentence_in_any_language,
        ),
    ],
    ids=["terms", "context", "encoder", "fields", "calibrator"],
)
def test_the_floor_fails_without_a_part(monkeypatch, switched_off, scenario):
    monkeypatch.setattr(*switched_off)
    assert scenario() < FLOORS[scenario]


@pytest.mark.parametrize("topic", corpus.DESCRIPTIONS)
def test_more_like_this_never_means_fewer_like_this(topic):
    """Promise 10: true thumbs up from the top of the inbox never cost a headline that passed."""
    stream = stream_of(
        [Readable(headline, "") for headline in corpus.HEADLINES], len(corpus.HEADLINES), embed
    )
    truth, labelled = np.array(corpus.TOPICS) == topic, np.empty(0, np.int64)
    described = encode_writing(stream.space, embed, written(corpus.DESCRIPTIONS[topic], []))
    model = fit(stream.space, described, Goal())
    before = (model.accepts(stream.vectors) & truth).sum()
    assert before
    for _ in range(12):
        unread = np.setdiff1d(np.flatnonzero(truth), labelled)
        labelled = np.append(labelled, unread[model.margins(stream.vectors)[unread].argmax()])
        model = fit(stream.space, stream.training_set(labelled, truth).joined(described), Goal())
        assert (model.accepts(stream.vectors) & truth).sum() >= before
