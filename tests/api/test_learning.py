"""What a profile learns from, and what it says when it cannot."""

import pytest

from app.runtime import fitting, model_cache
from tests import news
from tests.services import on_sqlite

REGIONS = ("north", "south", "east", "west", "centre")


def with_fields(fields, count, start=0):
    return [story | fields(number) for number, story in enumerate(news.stream(count, start), 6 * start)]


@on_sqlite
@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("region", lambda value: {"metadata": {"region": value}}),
        ("source", lambda value: {"source": value}),
        ("tags", lambda value: {"metadata": {"tags": ["news", value], "author": "desk"}}),
    ],
)
def test_labels_that_depend_only_on_a_field_are_learned(api, name, fields):
    stories, later = (with_fields(lambda n: fields(REGIONS[n % 5]), 25, start) for start in (0, 25))
    api.post(*stories)
    api.settle()
    api.profile("north")
    api.label("north", {story["id"]: number % 5 == 0 for number, story in enumerate(stories[:50])})
    assert api.delivers("north", *later) == [number % 5 == 0 for number in range(len(later))]
    reasons = api.call("POST", "/profiles/north/reasons", {"document": later[0]})
    assert reasons["decided_by"] == "field"
    assert [(field["name"], field["value"]) for field in reasons["fields"]] == [(name, "north")]


@on_sqlite
@pytest.mark.parametrize("size", [4, 20])
def test_a_field_that_is_unique_or_the_same_in_all_moves_no_score(open_api, tmp_path, size):
    def scores(fields, name):
        api = open_api(database_url=f"sqlite:///{tmp_path}/{name}.db")
        api.post(*with_fields(fields, size))
        api.settle()
        api.profile("rates", description="bank lending")
        api.label("rates", news.verdicts("rates", news.stream(4)))
        return api.scores("rates", *with_fields(fields, 2, 50))

    idle = scores(lambda n: {"source": "wire", "metadata": {"serial": f"s{n}", "language": "en"}}, "idle")
    assert idle == pytest.approx(scores(lambda n: {}, "plain"), abs=1e-3)


@on_sqlite
@pytest.mark.parametrize("description", ["the and of", "🚀 !!!", "anything but not sport"])
def test_a_description_with_nothing_to_go_on_is_said_so_when_saved(api, description):
    assert "nothing to go on" in api.profile("vague", description=description)["note"]
    assert "only function words" in api.stats("vague")["note"]
    assert api.call("PATCH", "/profiles/vague", {"description": "WHO"})["note"] is None


@on_sqlite
def test_a_fit_that_fails_is_shown_as_an_error_and_tried_again(stocked, monkeypatch):
    monkeypatch.setattr(model_cache, "MAX_RETRY_SECONDS", 0)
    with monkeypatch.context() as broken:
        broken.setattr(fitting.Fitter, "fit", lambda *_: 1 / 0)
        stocked.profile("wheat", description="wheat harvest")
        stats = stocked.stats("wheat")
        assert "internal error" in stats["error"]
        assert stats["note"] == stats["error"]
    assert stocked.post("wheat harvest and grain")[0]["matches"]
    assert stocked.stats("wheat")["error"] is None
