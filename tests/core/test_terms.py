import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.hyperparameters import HAND_SET
from core.rows import Rows, Vocabulary
from core.text.terms import read_terms
from core.text.words import classify

quick = settings(max_examples=60, derandomize=True, deadline=None)


def terms_of(text):
    return read_terms([("", text)]).sequence.terms.tolist()


@pytest.mark.parametrize(
    ("phrase", "sentence"),
    [
        ("tipos de interés", "El banco central volvió a subir los Tipos de Interés, según informó ayer."),
        ("利率", "央行宣布下调利率"),
        ("ब्याज दर", "बैंक ने ब्याज दर घटाई"),
        ("ดอกเบี้ย", "ธนาคารลดดอกเบี้ยวันนี้"),
        ("процентные ставки", "Банк снизил ПРОЦЕНТНЫЕ ставки"),
        ("AT&T", "Shares of at&t rose"),
        ("rates", "Ｒａｔｅｓ fell"),
    ],
)
def test_a_phrase_has_the_same_terms_inside_a_sentence(phrase, sentence):
    assert terms_of(phrase)
    assert set(terms_of(phrase)) < set(terms_of(sentence))


def test_a_title_weighs_more_and_words_keep_their_spelling():
    terms = read_terms([("Rates", "The bank cut its rate.")])
    weights = dict(zip(map(terms.names().get, terms.counts.terms.tolist()), terms.counts.values, strict=True))
    assert weights == {"rates": HAND_SET.title_weight + 1, "bank": 1, "cut": 1}


@quick
@given(st.lists(st.tuples(st.text(max_size=20), st.text(max_size=60)), max_size=6))
def test_a_document_has_the_same_terms_alone_and_in_a_batch(documents):
    together, apart = read_terms(documents).counts, Rows.join([read_terms([d]).counts for d in documents])
    for name, array in together.to_arrays().items():
        assert array.tolist() == apart.to_arrays()[name].tolist()


@quick
@given(st.lists(st.integers(1, 2**32 - 1), max_size=30), st.integers(0, 3000))
def test_a_vocabulary_numbers_terms_as_a_dictionary_would(some, more):
    terms = [*some, *range(1, more), *some]
    expected = {term: column for column, term in enumerate(dict.fromkeys(terms))}
    asked = [*terms, 4000, 2**31]
    columns = Vocabulary(np.array(terms, np.uint32)).columns(np.array(asked, np.uint32))
    assert columns.tolist() == [expected.get(term, -1) for term in asked]


def test_a_words_term_does_not_depend_on_what_was_read_before():
    terms_of("İT İS İN İşlem")
    assert terms_of("it is in") == []
    assert terms_of("işlem") == [classify("işlem")[0]]


def test_a_joined_name_survives_beside_chinese():
    assert set(terms_of("AT&T")) < set(terms_of("AT&T 央行 A & B"))


def test_a_flood_of_combining_marks_is_cut_before_it_is_folded():
    word = "a" + "\u0301" * 50_000 + "\u0316" * 50_000
    assert terms_of(word) == []
