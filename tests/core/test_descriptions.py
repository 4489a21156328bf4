import pytest

from core.text.descriptions import split_description


@pytest.mark.parametrize(
    ("description", "excluded"),
    [
        ("Oil but not U.S. shale or palm oil", ["U.S. shale or palm oil"]),
        ("Oil, except: palm oil", ["palm oil"]),
        ("Oil.  Not palm oil. Gas too", ["palm oil"]),
        ("Deportes, salvo el fútbol", ["el fútbol"]),
        ("体育，但不要足球", ["足球"]),
    ],
)
def test_an_exclusion_runs_to_the_end_of_its_sentence(description, excluded):
    assert split_description(description)[1] == excluded


@pytest.mark.parametrize(
    "description",
    [
        "AI research, including but not limited to robotics",
        "Mental health, not just depression",
        "Electric cars and not only one maker's",
        "Brexit, no deal scenarios and tariffs",
        "Futebol, no Brasil e na Europa",
        "Charities and not for profit organisations",
        "Missile salvo attacks",
        "Papers that are not peer reviewed",
    ],
)
def test_other_negations_exclude_nothing(description):
    assert split_description(description) == (description, [])
