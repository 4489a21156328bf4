"""Reading and voting, also on a slow network, a failing one and a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests import news
from tests.feed_server import FeedServer
from tests.web.steps import WHEAT, eventually, labels, press, titles

FEEDBACK = "**/v1/feedback*"


@pytest.fixture
def own(reader):
    """A profile on the reader's own stream, and a function that posts to that stream."""
    reader.stream("own")
    reader.profile("crops", stream="own", rules={"always": "wheat OR 小麦 OR القمح"})
    return lambda *documents: reader.post(*documents, stream="own")


def wheat(*numbers, **fields):
    return [
        {"id": f"w{n}", "title": f"w{n}", "text": f"wheat {news.text('wheat', n)}"} | fields for n in numbers
    ]


def test_keys_vote_at_once_on_a_slow_network_and_undo_in_order(page, visit, reader, crops):
    visit("profiles/crops")
    before, current, held = titles(page), page.locator("article[aria-current]"), []
    page.route(FEEDBACK, lambda request: held.append(request))
    for key in "j", "n", "Y":
        page.keyboard.press(key)
    assert titles(page) == [before[0], *before[3:]]
    eventually(page, lambda: held)
    page.unroute(FEEDBACK)
    eventually(page, lambda: labels(reader) == {before[1]: False, before[2]: True})

    page.keyboard.press("u")
    page.keyboard.press("u")
    expect(current).to_have_attribute("aria-label", before[1])
    expect(current).to_be_focused()
    eventually(page, lambda: labels(reader) == {} and titles(page) == before)
    page.keyboard.press("w")
    expect(current).to_contain_text(f"You wrote: {WHEAT}")


def test_a_vote_outlasts_a_lost_reply_and_an_outage(page, visit, reader, crops):
    visit("profiles/crops")
    first, second, *_ = titles(page)
    page.route(FEEDBACK, lambda request: (request.fetch(), request.abort()), times=1)
    with page.expect_response(FEEDBACK):
        page.keyboard.press("y")
    assert (labels(reader), page.get_by_role("status").inner_text()) == ({first: True}, "")

    page.context.set_offline(True)
    page.keyboard.press("n")
    expect(page.get_by_role("status")).to_contain_text("sent when it is back")
    page.context.set_offline(False)
    eventually(page, lambda: labels(reader) == {first: True, second: False})

    third = titles(page)[0]
    page.route(FEEDBACK, lambda request: request.fulfill(status=500, json={"detail": "It broke."}), times=1)
    page.keyboard.press("y")
    expect(page.get_by_role("status")).to_have_text("It broke.")
    assert titles(page)[0] == third


def test_a_deleted_story_does_not_jam_undo(page, visit, reader, own):
    own(*wheat(1, 2, 3))
    visit("profiles/crops/inbox/delivered")
    page.keyboard.press("y")
    page.keyboard.press("y")
    eventually(page, lambda: labels(reader) == {"w3": True, "w2": True})
    reader.call("DELETE", "/documents/w2", stream="own")
    page.keyboard.press("u")
    expect(page.get_by_role("status")).to_have_text("This story is no longer stored.")
    page.keyboard.press("u")
    eventually(page, lambda: labels(reader) == {})


def test_earlier_votes_can_be_changed_and_withdrawn(page, visit, reader, crops):
    reader.label("crops", {"wheat-3": True})
    reader.label("crops", {"film-0": True})
    visit("profiles/crops/inbox/voted")
    assert titles(page) == ["film-0", "wheat-3"]
    less = page.get_by_role("article", name="film-0").get_by_role("button", name="Less like this")
    less.click()
    less.click()
    expect(less).to_have_attribute("aria-pressed", "false")
    eventually(page, lambda: labels(reader) == {"wheat-3": True})
    press(page, "Undo")
    eventually(page, lambda: labels(reader) == {"wheat-3": True, "film-0": False})


def test_the_next_visit_shows_what_is_new_and_comes_to_an_end(page, visit, reader, own):
    own(*wheat(1, 2, 3, 4))
    visit("profiles/crops")
    for key in "o", "j", "s", "d":
        page.keyboard.press(key)
        expect(page.locator("article.open")).to_have_count(1)
    beside_name = page.get_by_role("link", name="crops").locator(".badges")
    expect(beside_name).to_have_text("2")
    page.get_by_role("link", name="Saved").click()
    expect(page.get_by_role("heading", level=2)).to_have_text(["w3"])

    own(*wheat(5, 6))
    expect(beside_name).to_have_text("2 new")
    page.get_by_role("link", name="All profiles").click()
    expect(page.get_by_text("From before your last visit")).to_be_visible()
    assert (titles(page), page.locator("article .new").count()) == (["w6", "w5", "w2", "w1"], 2)
    expect(page.get_by_text("That is all.")).to_be_visible()

    press(page, "Dismiss all")
    expect(page.get_by_text("All caught up")).to_be_visible()
    page.keyboard.press("u")
    expect(page.get_by_role("article")).to_have_count(4)
    assert labels(reader) == {}


def test_arrivals_are_offered_and_their_copies_fold_and_leave_together(page, visit, site, reader):
    reader.profile("bees", description="beekeepers honey hives 蜂蜜")
    text = "Beekeepers say that honey from their hives is no honeymoon. 今年蜂蜜很好。" + news.text("film", 0)
    site.api.post({"title": "Hives", "text": "Beekeepers move their hives for honey."})
    visit("profiles/bees")
    site.api.post(*({"title": "Honey flows", "text": text, "source": f"Outlet {n}"} for n in range(3)))
    press(page, "Show 1 new story")
    card = page.get_by_role("article", name="Honey flows")
    expect(card).to_contain_text("Outlet 2")
    assert {"Honey", "honey", "hives", "蜂蜜"} <= set(card.locator("mark").all_inner_texts())
    expect(card.locator(".text mark", has_text="honey")).to_have_count(1)
    press(page, "+2 near copies")
    copy = card.get_by_role("list", name="Near copies").get_by_role("listitem").filter(has_text="Outlet 0")
    copy.locator("summary").click()
    expect(copy.get_by_text("no honeymoon")).to_be_visible()
    card.get_by_role("button", name="More like this").click()
    page.get_by_role("link", name="All profiles").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("All profiles")
    assert titles(page) == ["Hives"]


def test_a_long_story_loads_no_image_unasked_and_no_key_votes_out_of_view(page, visit, reader, own):
    with FeedServer() as pictures:
        html = (
            f'<img src="{pictures.url}/a.png"><a href="https://news.example/">source</a>'
            + "<p>wheat</p>" * 90
        )
        own(
            *wheat(*range(12)),
            {"id": "long", "title": "long", "html": html, "metadata": {"author": "The desk"}},
        )
        visit("profiles/crops")
        page.keyboard.press("o")
        story, current = page.get_by_role("article", name="long"), page.locator("article[aria-current]")
        expect(story.get_by_role("link", name="source")).to_have_attribute("href", "https://news.example/")
        expect(story).to_contain_text("By The desk")
        assert pictures.requests == []
        story.get_by_role("button", name="Show image").click()
        eventually(page, lambda: pictures.requests)
        assert pictures.requests[0].headers["Referer"] is None

    story.locator(".story p").last.scroll_into_view_if_needed()
    expect(story.get_by_role("button", name="More like this")).to_be_in_viewport()
    page.keyboard.press("y")
    expect(current.get_by_role("heading")).to_be_in_viewport()
    page.evaluate("scrollBy(0, 700)")
    page.keyboard.press("y")
    expect(current.get_by_role("heading")).to_be_in_viewport()
    place = page.evaluate("scrollY")
    page.locator(".tabs").get_by_role("link", name="Stats").dispatch_event("click")
    expect(page.get_by_text("in Asia/Tokyo time")).to_be_visible()
    assert labels(reader) == {"long": True}
    page.go_back()
    expect(current).to_be_in_viewport()
    assert page.evaluate("scrollY") == place > 500


def test_on_a_phone_every_vote_can_be_undone_and_nothing_comes_over_the_list(page, visit, reader, crops):
    page.set_viewport_size({"width": 360, "height": 700})
    visit("profiles/crops")
    bar = page.locator("div.bar").bounding_box()
    for _ in range(3):
        page.get_by_role("button", name="More like this").first.click()
    assert (page.locator("div.bar").bounding_box(), page.locator(".toast").count()) == (bar, 0)
    eventually(page, lambda: len(labels(reader)) == 3)
    for _ in range(3):
        press(page, "Undo")
    eventually(page, lambda: labels(reader) == {})


def test_a_headline_runs_the_way_of_most_of_its_letters_and_is_never_made_up(page, visit, own):
    own({"title": "BBC: ارتفاع أسعار القمح في الأسواق"}, {"text": "今年小麦收成很好"})
    visit("profiles/crops")
    expect(page.get_by_role("article")).to_have_count(2)
    expect(page.get_by_role("article").get_by_role("heading")).to_have_attribute("dir", "rtl")


def test_a_tab_stops_when_someone_else_signs_in_in_another(page, visit, site, reader, crops):
    other = site.api.with_key("user", user=f"{reader.get('/me')['user']}-2")
    other.profile("crops", description=WHEAT)
    visit("profiles/crops")
    with page.context.new_page() as second:
        second.goto(f"{site.url}/#key={other.key}")
        second.get_by_role("button", name="Sign in").click()
        expect(second.get_by_role("article").first).to_be_visible()
    page.keyboard.press("y")
    expect(page.get_by_text("Someone signed in in another tab")).to_be_visible()
    assert labels(reader) == labels(other) == {}


def test_unsaved_edits_stay_and_merge_with_what_another_tab_saved(page, visit, reader, crops):
    visit("profiles/crops/settings")
    page.get_by_label("What do you want to read?").fill("barley")
    page.get_by_role("link", name="Stats").click()
    expect(page.get_by_text(re.compile(r"among \d+ earlier documents"))).to_be_visible()
    page.go_back()
    expect(page.get_by_label("What do you want to read?")).to_have_value("barley")
    reader.call("PATCH", "/profiles/crops", {"rules": {"never": ["silo"]}})
    press(page, "Save")
    press(page, "Load the latest version")
    expect(page.get_by_label("Must have none of")).to_have_value("silo")
    press(page, "Save")
    expect(page.locator(".description")).to_have_text("barley")
    expect(page.get_by_text("Not saved yet").first).to_be_hidden()

    page.get_by_label("A text that you would want").fill("Oats and rye")
    press(page, "Add the example")
    expect(page.get_by_role("list", name="Examples")).to_contain_text("Oats and rye")
    page.get_by_label("Count opening a story").check()
    eventually(page, lambda: reader.get("/profiles/crops/reader")["opening_teaches"])
    saved = reader.get("/profiles/crops")
    assert (saved["rules"]["never"], saved["examples"]) == (["silo"], ["Oats and rye"])


def test_a_digest_is_confirmed_and_a_double_tap_on_its_link_saves_one_vote(page, visit, site, reader, own):
    visit("profiles/crops/outputs")
    page.get_by_label("Mail address").fill("reader@example.org")
    press(page, "Start sending")
    expect(page.get_by_text("every day at 7:00, Asia/Tokyo")).to_be_visible()
    own(*wheat(1))
    with page.expect_download() as download:
        press(page, "Download the matches")
    assert '"w1"' in download.value.path().read_text()

    eventually(page, lambda: site.mail.mails)
    page.goto(*site.mail.links("subscription"))
    press(page, "Confirm")
    expect(page.get_by_role("heading")).to_have_text("Confirmed")
    page.goto(f"{site.url}/#/profiles/crops/outputs")
    press(page, "Send now")
    eventually(page, lambda: len(site.mail.mails) == 2)
    page.goto(site.mail.links("vote")[0])
    place = page.get_by_role("button", name="More like this").bounding_box()
    for _ in range(2):
        with page.expect_navigation():
            page.mouse.click(place["x"] + 10, place["y"] + 10)
    assert labels(reader) == {"w1": True}


def test_an_admin_invites_someone_and_removes_them(page, visit, site):
    visit("people", site.api.key)
    page.get_by_label("Name").fill("invited")
    press(page, "Make a key")
    key = page.get_by_label("Sign-in link").input_value().partition("#key=")[2]
    me = site.api.http.get("/v1/me", headers={"Authorization": f"Bearer {key}"})
    assert (me.json()["user"], me.json()["roles"]) == ("invited", ["user"])
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("region", name="invited").get_by_role("button", name="Remove").click()
    expect(page.get_by_role("region", name="invited")).to_have_count(0)
    assert site.api.http.get("/v1/me", headers=me.request.headers).status_code == 401


def test_any_of_many_feeds_can_be_found_and_changed(page, visit, reader, own):
    with FeedServer() as feeds:
        outlines = "".join(f'<outline text="Feed {n:03}" xmlUrl="{feeds.url}/{n}"/>' for n in range(205))
        reader.call("POST", "/sources/opml", f"<opml><body>{outlines}</body></opml>".encode(), stream="own")
        visit(f"sources/{reader.get('/me')['user']}%2Fown")
        for shown in 200, 205:
            press(page, "Show more feeds")
            expect(page.locator("li.split")).to_have_count(shown)
        page.get_by_label("Find a feed").fill("feed 000")
        expect(page.locator("li.split")).to_have_count(1)
        press(page, "Change")
        page.get_by_label("Name").fill("Feed 000, renamed")
        page.get_by_label("Paused").check()
        press(page, "Save")
        expect(page.locator("li.split")).to_contain_text("Feed 000, renamed")
        reader.call("DELETE", "/streams/own")
