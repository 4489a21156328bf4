import pytest

from app.domain.cursors import Selection
from app.storage import profiles
from core import verdicts
from tests import news
from tests.services import on_sqlite


def reasons(api, profile, **document):
    return api.call("POST", f"/profiles/{profile}/reasons", {"document": document})


@on_sqlite
def test_always_is_enough_for_a_profile_and_other_rules_outrank_it(api):
    rules = {"always": "Texaco OR (Chevron acqui*)", "query": "NOT title:sponsored", "never": ["gift card"]}
    api.profile("oil", rules=rules | {"block_sources": ["ads"]})
    cases = {
        "always: Texaco": {"text": "Texaco rose"},
        "always: Chevron AND acqui*": {"text": "Chevron acquires a rival"},
        "query: NOT title:sponsored": {"title": "Sponsored: Texaco"},
        "never: gift card": {"text": "A Texaco gift card"},
        "block_sources: ads": {"text": "Texaco fell", "source": "Ads"},
        None: {"text": "Chevron rose"},
    }
    expected = [True, True, False, False, False, False]
    assert [reasons(api, "oil", **document)["rule"] for document in cases.values()] == list(cases)
    assert api.scores("oil", *cases.values()) == expected
    assert [bool(reply["matches"]) for reply in api.post(*cases.values())] == expected
    stats = api.stats("oil")
    assert (stats["ready"], stats["note"], stats["delivered"]) == (True, None, 2)


@on_sqlite
def test_always_adds_to_what_the_model_delivers_once(api, monkeypatch):
    monkeypatch.setattr(verdicts, "MAX_CELLS", 8)
    api.post(*news.stream(10), {"id": "old", "text": f"{news.text('film', 0)} Cargill"})
    api.profile("wheat", description="wheat harvest grain", rules={"always": "Cargill"})
    wheat, film = news.text("wheat", 99), news.text("film", 99)
    replies = api.post(wheat, film, f"{film} Cargill", f"{wheat} Cargill", film + " again")
    assert [[match["score"] == 1 for match in reply["matches"]] for reply in replies] == [
        [False],
        [],
        [True],
        [True],
        [],
    ]
    assert "old" in [item["document"]["id"] for item in api.get("/profiles/wheat/queue", limit=3)["items"]]
    api.call("PATCH", "/profiles/wheat", {"rules": {"always": " "}})
    assert api.post(f"Cargill {film}")[0]["matches"] == []


@on_sqlite
@pytest.mark.parametrize("phrase", ["Texaco OR Chevron", "acqui*", "title:oil"])
def test_a_phrase_that_looks_like_a_query_is_refused_but_a_stored_one_opens(api, phrase):
    problem = api.request("PUT", "/profiles/old", {"rules": {"must": [phrase]}}).json()
    assert (problem["field"], "rules.always" in problem["detail"]) == ("rules.must.0", True)

    api.profile("old", description="Texaco")
    with api.database.write() as connection:
        (old,) = profiles.page(connection, Selection(), 0, 1)
        rules = {"must": [], "never": [phrase, "&"], "allow_sources": [], "block_sources": []}
        profiles.change(connection, old.stream, [old.number], settings=old.settings | {"rules": rules})
    assert api.call("PATCH", "/profiles/old", {"goal": {"recall": 0.9}})["rules"]["never"] == [phrase, "&"]
    assert reasons(api, "old", text=phrase)["rule"] == f"never: {phrase}"


def test_an_unknown_source_is_warned_of(api):
    api.post(
        {"text": "one", "source": "Reuters"},
        {"text": "two", "source": "Reuters"},
        {"text": "3", "source": "AP"},
    )
    api.stream("other")
    api.post({"text": "four", "source": "secret"}, stream="other")
    assert api.get("/source-names")["items"] == [
        {"name": "Reuters", "documents": 2},
        {"name": "AP", "documents": 1},
    ]
    assert api.profile("p", rules={"always": "source:ap", "allow_sources": ["reuters"]})["note"] is None
    note = api.profile("p", rules={"always": "source:secret", "block_sources": ["Reuter"]})["note"]
    assert note == "No document in this stream has the source 'Reuter', 'secret' yet. Did you mean 'Reuters'?"
    assert api.stats("p")["note"] == note


def test_a_profile_of_required_words_alone_is_told_how_to_deliver_them(api):
    assert "rules.always" in api.profile("ibm", rules={"must": ["IBM"]})["note"]
    assert api.profile("ibm", description="computers", rules={"must": ["IBM"]})["note"] is None
