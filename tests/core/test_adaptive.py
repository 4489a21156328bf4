"""The default model, on the small inputs that break filters."""

import random

import numpy as np
import pytest

from app.runtime.profile_texts import encode_writing, written
from core.decision import Goal
from core.models import components
from core.models.adaptive import FEATURES_PER_EXAMPLE, MIN_FEATURES, fit
from core.space import Space
from tests import news
from tests.core.examples import STREAM, encode, others, space_from, space_of, teach, texts

EXAMPLES = [
    "The central bank cut its main interest rate by half a point to support lending.",
    "Policy makers held interest rates steady, as inflation slowed for a third month.",
    "Bond yields jumped after the governor warned that rates may have to rise again.",
]
NEAR_COPY = "The central bank has cut its main interest rate by half a point, to support new lending."
UNRELATED = "The striker scored twice in the derby, and the home side went top of the league."


def delivers(space, training, *some):
    return fit(space, training, Goal()).accepts(encode(space, some)).tolist()


def scores(space, training, *some):
    return fit(space, training, Goal()).scores(encode(space, some))


def describe(space, description):
    return encode_writing(space, None, written(description, []))


@pytest.mark.parametrize("size", [0, 1, 2, 5, 30, 100])
@pytest.mark.parametrize("examples", [1, 3])
def test_a_near_copy_is_delivered_however_short_the_stream(size, examples):
    space = space_from([*EXAMPLES, *STREAM][:size])
    assert delivers(space, teach(space, EXAMPLES[:examples]), NEAR_COPY, UNRELATED) == [True, False]


@pytest.mark.parametrize("space", [Space.empty(), space_of()], ids=["no stream", "a stream"])
def test_a_near_copy_is_delivered_after_300_unrelated_negatives(space):
    assert delivers(space, teach(space, EXAMPLES, others("rates", 60)), NEAR_COPY, UNRELATED) == [True, False]


def test_one_common_word_does_not_match_a_description():
    space = Space.empty()
    training = describe(space, "news about central banks and interest rates")
    probes = "Good news for the football club", "The central bank raised interest rates on Monday"
    assert delivers(space, training, *probes) == [False, True]


def test_a_description_alone_finds_its_topic():
    space = space_of()
    found = delivers(
        space,
        describe(space, "wheat harvests and grain exports"),
        *texts("wheat", 20, 500),
        *others("wheat", 20, 500),
    )
    assert sum(found[:20]) >= 16
    assert sum(found[20:]) <= 2


def test_a_description_that_the_stream_has_nothing_on_stays_quiet():
    space = space_of()
    assert not any(delivers(space, describe(space, "knitting wool sweater plans"), *others("", 20, 500)))


@pytest.mark.parametrize("space", [Space.empty(), space_of()], ids=["no stream", "a stream"])
@pytest.mark.parametrize(
    ("description", "higher", "lower"),
    [
        ("C# and .NET", "C# 14 adds extension members", "Net profit rose"),
        ("hepatitis C", "hepatitis C cure", "hepatitis B cure"),
        ("type 1 diabetes", "type 1 diabetes trial", "type 2 diabetes trial"),
        ("hyperthyroidism", "hyperthyroidism study", "hyperthermia study"),
        ("Australia", "Australia news", "Australopithecus news"),
        ("C++", "New C++ compiler released", "Plan C"),
        ("WHO", "WHO declares emergency", "Mayor declares emergency"),
        ("Boeing 737", "Boeing 737 grounded", "Boeing 787 grounded"),
        ("oil but not palm oil", "crude oil prices rise", "palm oil prices rise"),
        ("aceite, pero no de palma", "sube el aceite de oliva", "sube el aceite de palma"),
    ],
)
def test_a_description_keeps_what_people_distinguish(space, description, higher, lower):
    model = fit(space, describe(space, description), Goal())
    high, low = model.decision.slope * model.margins(encode(space, [higher, lower]))
    assert high > low + 0.5


def test_a_name_delivers_its_mentions_and_not_its_field():
    def naming(some):
        return [f"{text} said Harwell Mills today" for text in some]

    space = space_from([*STREAM, *naming(texts("wheat", 5, 100))])
    mentions, field = naming([*texts("wheat", 3, 500), *texts("film", 3, 500)]), texts("wheat", 20, 600)
    assert delivers(space, describe(space, "Harwell Mills"), *mentions, *field) == [True] * 6 + [False] * 20


def test_chinese_needs_no_spaces():
    space = Space.empty()
    training = teach(space, ["央行宣布下调利率"])
    assert delivers(space, training, "央行下调利率了", "球队赢得比赛") == [True, False]


@pytest.mark.parametrize("space", [Space.empty(), space_of()], ids=["no stream", "a stream"])
@pytest.mark.parametrize("text", [news.text("rates", 900), "bank cuts", news.TOPICS["rates"]])
def test_a_no_lowers_the_score_however_sure_the_model(space, text):
    relevant, irrelevant = texts("rates", 40), others("rates", 8)
    before = scores(space, teach(space, relevant, irrelevant), text)[0]
    assert scores(space, teach(space, relevant, [*irrelevant, text]), text)[0] < before < 1


def test_a_flood_of_other_topics_changes_few_verdicts():
    rng = random.Random(0)
    themes = [[f"theme{theme}word{word}" for word in range(40)] for theme in range(30)]
    flood = [" ".join(rng.choices(rng.choice(themes), k=12)) for _ in range(10_000)]
    probes = texts("wheat", 20, 500) + others("wheat", 8, 500)
    before, after = (
        np.array(delivers(space, teach(space, texts("wheat", 5), others("wheat", 1)), *probes))
        for space in (space_from(STREAM), space_from(STREAM + flood))
    )
    assert before[:20].sum() >= 18
    assert (before != after).sum() <= 3


def test_a_keyword_outweighs_the_rest_of_its_topic():
    space = space_of()
    training = teach(space, [f"{text} durum" for text in texts("wheat", 6)], texts("wheat", 6, 100))
    unseen = texts("wheat", 10, 500)
    assert sum(delivers(space, training, *(f"{text} durum" for text in unseen))) >= 9
    assert sum(delivers(space, training, *unseen)) <= 1


def test_near_misses_let_everyday_words_part_documents_on_one_topic(monkeypatch):
    def as_trials(some):
        return [f"{text} randomised placebo trial" for text in some]

    space = space_from([*STREAM[::3], *as_trials(STREAM[1::3] + STREAM[2::3])])
    training = teach(space, as_trials(texts("wheat", 20, 100)), texts("wheat", 60, 200))

    def pairs_in_order():
        found = scores(space, training, *as_trials(texts("wheat", 50, 500)), *texts("wheat", 50, 600))
        return (found[:50, None] > found[50:]).mean()

    with_border, fit_border = pairs_in_order(), components.fit_border
    monkeypatch.setattr(components, "fit_border", lambda *given: [0 * part for part in fit_border(*given)])
    assert with_border > pairs_in_order() + 0.02


def test_long_examples_keep_the_same_heaviest_terms_in_any_order():
    space = space_of()
    long = [" ".join(f"code{story}x{word}" for word in range(900)) for story in range(3)]
    training = teach(space, long)
    model, reordered = fit(space, training, Goal()), fit(space, training.take(np.array([2, 0, 1])), Goal())
    assert len(model.features) == MIN_FEATURES + 3 * FEATURES_PER_EXAMPLE
    assert model.features.tolist() == reordered.features.tolist()


@pytest.mark.parametrize("words", [3000, 20_000])
def test_a_very_long_example_still_admits_its_copy(words):
    space = space_of()
    long = " ".join(f"code{word}" for word in range(words))
    assert delivers(space, teach(space, [long]), long, UNRELATED) == [True, False]
