import pytest

from app.connectors.files.profile_rows import settings_in
from app.connectors.files.rows import UnreadableError


def test_cells_become_settings():
    cells = {"goal": "Precision: 0,8", "half_life_days": "7,5", "model": "RBF ", "examples": '["a; b", "c"]'}
    assert settings_in(cells | {"must": "rate cut; bank"}) == {
        "goal": {"precision": 0.8},
        "half_life_days": 7.5,
        "model": "rbf",
        "examples": ["a; b", "c"],
        "rules": {"must": ["rate cut", "bank"]},
    }


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"half_life_days": "1.200"}, "thousands or a fraction"),
        ({"half_life_days": "inf"}, "not a number"),
        ({"goal": "good"}, "not a goal"),
        ({"rules": "{}", "never": "beer"}, "not both"),
        ({"user": "desk"}, "no description"),
    ],
)
def test_a_doubtful_row_is_not_guessed_at(cells, cause):
    with pytest.raises(UnreadableError, match=cause):
        settings_in(cells)
