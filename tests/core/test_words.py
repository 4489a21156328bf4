import pytest

from core.text.terms import read_terms


def terms_of(text):
    return read_terms([("", text)]).counts.terms.tolist()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Rates", "rate"),
        ("Economía", "economia"),
        ("político", "politicas"),
        ("sjukhuset", "sjukhusen"),
        ("Australia", "Australian"),
        ("c++", "C++"),
        (".net", ".NET"),
        ("ставки", "ставка"),
        ("ＢＡＮＫ", "bank"),
    ],
)
def test_forms_of_a_word_are_one_term(one, other):
    assert terms_of(one) == terms_of(other) != []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("internet", "international"),
        ("año", "ano"),
        ("rtx40900a", "rtx40900b"),
        ("hyperthyroidism", "hyperthermia"),
        ("Australia", "Australopithecus"),
        ("C++", "C#"),
        ("C++", "C"),
        (".NET", "net"),
        ("737", "747"),
    ],
)
def test_different_words_stay_apart(one, other):
    assert [] != terms_of(one) != terms_of(other) != []


@pytest.mark.parametrize(
    "word", ["The", "para", "nicht", "och", "это", "的", "1234567", "x", "I", "it's", "1,250.5", "who", "als"]
)
def test_a_function_word_has_no_term(word):
    assert terms_of(word) == []


@pytest.mark.parametrize(
    "word", ["AI", "war", "EU", "UN", "US", "research", "die", "油", "737", "WHO", "ALS", "R"]
)
def test_a_word_that_may_name_a_topic_has_a_term(word):
    assert len(terms_of(word)) == 1


@pytest.mark.parametrize(
    ("phrase", "holding", "lacking"),
    [
        ("hepatitis c", "Hepatitis C. A cure", "hepatitis B and vitamin C"),
        ("type 1", "a type-1 diabetic", "type 2 in 1 of 5"),
        (".NET", "built on ASP.NET Core", "Net profit rose"),
        ("ALS", "Новый доклад о лечении ALS", "mehr als genug"),
        ("737", "Boeing [737] grounded", "1,737 jobs"),
        ("WHO", "WHO declares emergency", "THE MAN WHO SOLD THE WORLD"),
    ],
)
def test_a_word_is_read_in_its_place(phrase, holding, lacking):
    assert set(terms_of(phrase)) <= set(terms_of(holding))
    assert not set(terms_of(phrase)) <= set(terms_of(lacking))
