import json

import pytest

from app.domain import merging
from app.domain.fields import Fields
from app.domain.papers import Paper
from app.domain.similarity import is_same_row
from tests.imports.files import ABSTRACT, TITLE


def fields(title=TITLE, text="", published=None, source=None, **metadata):
    return Fields(published, source, None, json.dumps(metadata) if metadata else None, title, text)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (fields(doi="10.1/a"), fields(f"<i>{TITLE.upper()}</i>.", DOI="https://doi.org/10.1/A"), True),
        (fields(doi="10.1/a"), fields(f"{TITLE}: a survey", doi="10.1/a"), True),
        (fields(doi="10.1/a"), fields("", ABSTRACT, doi="10.1/a"), True),
        (fields("Falls in older men", doi="10.1/a"), fields("Falls in older women", doi="10.1/a"), False),
        (
            fields("Welding fumes, part I", doi="10.1/a"),
            fields("Welding fumes, part II", doi="10.1/a"),
            False,
        ),
        (fields(doi="10.1/a", year=2024), fields(doi="10.1/b", year=2024), False),
        (fields(pmid="1"), fields("[Moos auf Schiefer]", pmid="1"), True),
        (fields(pmid="1", year=2024), fields(pmid="2", year=2024), False),
        (fields(year=2024), fields(year=2024, doi="10.1/a"), True),
        (fields(year=2024), fields(), True),
        (fields(year=2024), fields(year=2023), False),
        (fields(text=ABSTRACT), fields(text="Owls nested in barns."), False),
        (fields(authors=["Roe, J."]), fields(authors=["Poe A"]), False),
        (
            fields("Editorial", source="Moss", year=2024),
            fields("Editorial", source="Slate", year=2024),
            False,
        ),
    ],
)
def test_which_records_are_of_one_paper(one, other, same):
    one, other = Paper("a", one), Paper("b", other)
    assert bool(one.match(other)) == bool(other.match(one)) == same


@pytest.mark.parametrize(
    ("stored", "given", "same"),
    [
        (fields("", "teh bank cut rates"), fields("", "the bank cut rates"), True),
        (fields(TITLE, "It grew."), fields(TITLE, "It grew fast."), True),
        (fields("", "march story 1 about wheat"), fields("", "april story 1 about wheat"), False),
        (fields("Daily report", "Rain fell."), fields("Daily report", "Shares rose."), False),
        (fields("", "No", published=1e9), fields("", "No", published=2e9), False),
    ],
)
def test_which_rows_of_one_number_are_one_document(stored, given, same):
    assert is_same_row(stored, given) == same


def test_a_merge_keeps_the_fuller_value_of_each_field_in_either_order():
    one = fields(TITLE.upper(), ABSTRACT, 1704067200.0, authors=["Roe J"])
    other = fields(TITLE, ABSTRACT[:30], 1710000000.0, authors=["Roe, Jane"], pmid="1")
    whole = merging.merged(one, other)
    assert whole == merging.merged(other, one)
    assert whole == fields(TITLE, ABSTRACT, 1710000000.0, authors=["Roe, Jane"], pmid="1")
