from pathlib import Path

import pytest

from tests.services import wait_until


@pytest.fixture
def user(own_api):
    return own_api.profile("p", description="tapir calf born")["user"]


def test_feeds_are_added_watched_and_removed(admin, server):
    url = server.publish("/feed", [{"id": "parish-1", "title": "Bells restored"}], "Parish news")
    id = admin.json("sources", "add", url, "--every", "60")["id"]
    wait_until(lambda: admin.json("sources", "list")["documents"] == 1)
    assert "Parish news" in admin("sources", "list").stdout
    admin("sources", "refresh", id)
    assert admin.json("sources", "set", id, "--pause")["state"] == "paused"
    opml = admin("sources", "export").stdout
    Path("feeds.opml").write_text(opml.replace("</body>", '<outline text="Odd" xmlUrl="no url"/></body>'))
    result = admin("sources", "import", "feeds.opml", exits=3)
    assert (result.stdout, "Odd" in result.stderr) == ("0 added, 1 known, 1 rejected.\n", True)
    admin("sources", "delete", id)
    assert admin.lines("sources", "list") == []


def test_an_atom_link_works_until_it_is_deleted(tamiz, user, shared_service):
    link = tamiz("outputs", "atom", "p", "--name", "my reader").stdout.strip()
    assert shared_service.api.http.get(link).is_success
    assert "my reader" in tamiz("outputs", "list", "p").stdout
    tamiz("outputs", "delete", "p", tamiz.json("outputs", "list", "p")["id"])
    assert not shared_service.api.http.get(link).is_success
    tamiz("outputs", "delete", "p", "absent", exits=4)


def test_a_failing_webhook_is_seen_and_tried_again(admin, own_api, user, server):
    url = server.serve("/hook", status=500)
    own_api.post("tapir calf born")
    admin("outputs", "webhook", "p", url, "--earlier", "--user", user)
    wait_until(lambda: "500" in admin("outputs", "list", "p", "--user", user).stdout.partition("failing")[2])
    server.serve("/hook")
    admin("outputs", "retry", "p", admin.json("outputs", "list", "p", "--user", user)["id"], "--user", user)
    wait_until(lambda: admin.json("outputs", "list", "p", "--user", user)["delivered"] == 1)
    admin("users", "delete", user, "--yes")
