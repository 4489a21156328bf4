"""The routes that the inbox needs, without a browser."""

import gzip

import pytest

from app.connectors.files import uploads
from tests import news
from tests.services import on_sqlite


@on_sqlite
def test_the_page_comes_with_a_strict_policy_and_only_its_own_files_are_served(api):
    policy = api.http.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert api.http.get("/static/1/pages/inbox.js").headers["content-type"].startswith("text/javascript")
    for name in ("%2e%2e/site.py", "pages", "absent.js"):
        assert api.http.get(f"/static/1/{name}").status_code == 404


def test_a_cookie_counts_only_beside_its_token_and_from_the_same_origin(api):
    def status(headers):
        return api.http.get("/v1/me", headers=headers).status_code

    stale, token = (api.http.post("/v1/sign-in", headers=api.headers).json()["token"] for _ in range(2))
    assert (
        status({"Tamiz-Token": token})
        == status({"Tamiz-Token": token, "Sec-Fetch-Site": "same-origin"})
        == 200
    )
    assert status({}) == status({"Tamiz-Token": token, "Sec-Fetch-Site": "same-site"}) == 401
    for wrong in (stale, "", "zz", "00", token + "00"):
        assert status({"Tamiz-Token": wrong}) == 401
    assert api.http.delete("/v1/sign-in", headers={"Tamiz-Token": token}).status_code == 204
    assert status({"Tamiz-Token": token}) == 401


@pytest.mark.parametrize(
    ("url", "origin", "secure"),
    [("http://a", "http://a", False), ("https://a", "", True), ("http://a", "https://a", True)],
)
@on_sqlite
def test_the_cookie_is_secure_under_https_even_behind_a_proxy(api, url, origin, secure):
    response = api.http.post(f"{url}/v1/sign-in", headers=api.headers | {"Origin": origin})
    assert ("Secure" in response.headers["set-cookie"]) == secure


def test_each_route_takes_its_role(api):
    assert api.with_key("ingest").request("POST", "/sign-in").status_code == 403
    assert api.with_key("user", user="desk").request("POST", "/files", b"a", name="a.txt").status_code == 403
    teaching = api.with_key("ingest").request("POST", "/files", b"a", name="a.txt", profile="crops")
    assert teaching.status_code == 403


def test_a_file_is_accounted_for_and_can_be_sent_again(api):
    api.profile("crops")
    content = b"""{"id": "a", "text": "wheat\\u0000 harvest", "relevant": true}
{"id": "b", "text": "cup final", "relevant": false, "profile": "another"}
{"id": "%s", "text": "an id too long"}
not JSON
""" % (b"x" * 3000)
    first = api.call("POST", "/files", gzip.compress(content), name="news.jsonl.gz", profile="crops")
    causes = first.pop("rejections")
    assert first.pop("id")
    assert first.pop("layout")["format"] == "jsonl"
    assert {name: count for name, count in first.items() if count} == {
        "read": 4,
        "new": 2,
        "rejected": 2,
        "labels": 1,
        "labels_relevant": 1,
        "labels_unused": 1,
    }
    assert "line 3: id:" in causes[0]
    assert "line 4" in causes[1]
    again = api.call("POST", "/files", content, name="news.jsonl")
    assert (again["new"], again["duplicate"], again["labels_unused"]) == (0, 2, 2)
    assert api.stats("crops")["labels"] == {"relevant": 1, "irrelevant": 0}


def test_a_file_that_cannot_be_taken_stores_nothing(api, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_BODY_BYTES", 1000)
    assert api.request("POST", "/files", b"", name="a.txt").status_code == 422
    assert api.request("POST", "/files", gzip.compress(b"word " * 500), name="a.txt.gz").status_code == 413
    assert api.request("POST", "/files", b"word", name="a.txt", profile="absent").status_code == 404
    for name, content in [("a.pdf", b"%PDF"), ("a.xlsx", b"PK"), ("a.csv.gz", b"\x1f\x8b\x08")]:
        assert api.call("POST", "/files", content, name=name)["rejected"] == 1
    assert api.get("/stats")["documents"] == 0


def test_a_page_of_verdicts_agrees_with_each_documents_reasons(api):
    api.profile("crops", description="wheat harvest grain", rules={"block_sources": ["spam"]})
    api.post(*news.stream(2), news.story("wheat", 9, source="spam"))
    ids = ["wheat-1", "absent", "film-0", "wheat-9"]
    page = api.call("POST", "/profiles/crops/verdicts", {"documents": ids})
    assert [verdict["document"] for verdict in page["items"]] == ["wheat-1", "film-0", "wheat-9"]
    for verdict in page["items"]:
        reasons = api.call("POST", "/profiles/crops/reasons", {"document": verdict.pop("document")})
        assert verdict == {name: reasons[name] for name in verdict}
        assert page["threshold"] == reasons["threshold"]
    stranger = api.with_key("user", user="desk")
    assert stranger.request("POST", "/profiles/crops/verdicts", {"documents": ids}).status_code == 404
