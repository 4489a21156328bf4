import re
import stat

import sqlalchemy as sa

from app.storage import tables
from tests import news
from tests.api.routes import routes
from tests.services import ADMIN_KEY, Api, Service

SECRET = "zebrafish"
OPEN_TO_ANY_KEY = {("GET", "/me"), ("GET", "/stats"), ("DELETE", "/sign-in")}
OPEN_TO_INGEST = OPEN_TO_ANY_KEY | {
    ("POST", "/documents"),
    ("POST", "/documents/batch"),
    ("POST", "/files"),
    ("POST", "/imports"),
}
FOR_ADMINS_ALONE = re.compile(r"\w+ /keys|GET /users|POST .*/webhooks")
CHANGES_THE_STREAM = re.compile(r"GET /sources/opml|(POST|PATCH|DELETE) /(sources|documents|files)")


def test_every_route_with_no_key_an_ingest_key_and_another_users_key(stocked):
    owner, stranger = (stocked.with_key("user", user=name) for name in ("owner", "stranger"))
    nobody, forged, ingest = Api(stocked.http, None), Api(stocked.http, "guess"), stocked.with_key("ingest")
    owner.profile("rates", description=f"bank interest rates {SECRET}")
    owner.label("rates", news.verdicts("rates", news.stream(12)))
    stocked.post({"id": "wire-1", "text": news.text("rates", 0)})
    job = owner.call("POST", "/jobs", {"kind": "rbf", "profile": "rates"})["id"]
    before = owner.get("/profiles/rates"), owner.get("/profiles/rates/labels"), owner.get("/jobs")
    walked = list(routes(stocked))
    assert len(walked) > 30
    for method, template, role, body in walked:
        path = re.sub(
            r"{\w+}", job if "jobs" in template else "owner" if "users" in template else "rates", template
        )
        assert nobody.request(method, path, body).status_code == 401, template
        assert forged.request(method, path, body).status_code == 401, template
        by_ingest = ingest.request(method, path, body)
        assert (by_ingest.status_code == 403) != ((method, template) in OPEN_TO_INGEST), template
        assert role or (method, template) in OPEN_TO_INGEST, template
        assert (role == "admin") == bool(FOR_ADMINS_ALONE.match(f"{method} {template}")), template
        if (method, template) in [("PUT", "/profiles/{id}"), ("PUT", "/streams/{id}")]:
            assert stranger.request(method, path, body, user="owner").status_code in (403, 404)
            continue
        for params in {}, {"user": "owner"}:
            response = stranger.request(method, path, body, **params)
            assert not re.search(
                f'{SECRET}|"(user|by|owner)":"owner"|{job}"', response.text + by_ingest.text
            ), template
            if role == "admin" or CHANGES_THE_STREAM.match(f"{method} {template}"):
                assert response.status_code == 403, template
            elif re.match("/(profiles|jobs|users)/", template):
                assert response.status_code in (403, 404, 422), template
    assert (owner.get("/profiles/rates"), owner.get("/profiles/rates/labels"), owner.get("/jobs")) == before


def test_a_user_cannot_name_another_in_a_body(taught):
    stranger = taught.with_key("user", user="stranger")
    label = {"profile": "rates", "document": "film-0", "relevant": True, "user": "default"}
    assert stranger.request("POST", "/feedback", label).status_code == 403
    assert (
        stranger.call("POST", "/feedback/batch", {"feedback": [label]})["results"][0]["error"]["status"]
        == 403
    )
    assert stranger.request("POST", "/score", {"documents": [], "user": "default"}).status_code == 403
    assert stranger.request("POST", "/jobs", {"kind": "reindex"}).status_code == 403
    assert stranger.request("GET", "/profiles", everyone=True).status_code == 403


def test_who_sees_matches_on_arrival(api):
    for user in "first", "second":
        api.profile("rates", description="interest rates", user=user)
    for caller, users in [
        (api, ["first", "second"]),
        (api.with_key("ingest"), []),
        (api.with_key("ingest", sees_matches=True), ["first", "second"]),
        (api.with_key("ingest", "user", user="second"), ["second"]),
    ]:
        reply = caller.call("POST", "/documents", {"text": "interest rates"})
        assert sorted(match["user"] for match in reply["matches"]) == users


def test_a_key_is_stored_hashed_and_revoked_everywhere_at_once(api, open_api):
    made = api.call("POST", "/keys", {"roles": ["ingest"]})
    elsewhere = Api(open_api().http, made["key"])
    assert elsewhere.get("/me")["roles"] == ["ingest"]
    with api.database.read() as connection:
        stored = str(connection.execute(sa.select(tables.keys)).all())
    assert made["key"] not in stored
    assert ADMIN_KEY not in stored
    api.call("DELETE", f"/keys/{made['id']}")
    assert elsewhere.request("GET", "/me").status_code == 401
    assert api.request("DELETE", f"/keys/{api.get('/me')['id']}").status_code == 409


def test_deleting_a_user_leaves_nothing_of_theirs(stocked):
    user = stocked.with_key("user", user="leaver")
    user.profile("rates", description=SECRET, model="rbf")
    user.label("rates", news.verdicts("rates", news.stream(12)))
    stocked.run_job("reindex")
    stocked.call("DELETE", "/users/leaver")
    assert user.request("GET", "/me").status_code == 401
    with stocked.database.read() as connection:
        for table in tables.metadata.sorted_tables:
            column = table.c.get("profile", table.c.get("user"))
            assert column is None or set(connection.scalars(sa.select(column))) <= {None, "default"}, (
                table.name
            )


def test_the_first_start_makes_an_admin_key_and_shows_it_once(tmp_path):
    with Service(tmp_path, "--no-worker", admin_key=None) as service:
        key_file = tmp_path / "admin.key"
        service.api.key = key_file.read_text().strip()
        assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
        assert service.api.key in service.log.read_text()
        service.kill()
        service.log.write_text("")
        service.start()
        assert service.api.get("/me")["roles"] == ["admin"]
        assert service.api.key not in service.log.read_text()
