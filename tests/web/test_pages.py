"""Each page of the inbox, over a stream that was there before the profile."""

import re

import pytest
from playwright.sync_api import expect

from tests import news
from tests.feed_server import FeedServer

WHEAT = "wheat harvest grain farmers"


def titles(page):
    return page.get_by_role("article").evaluate_all("cards => cards.map(card => card.ariaLabel)")


def labels(reader):
    return {item["document"]: item["relevant"] for item in reader.get("/profiles/crops/labels")["items"]}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.fixture
def crops(reader):
    reader.profile("crops", description=WHEAT)


def test_a_sentence_is_previewed_and_its_inbox_starts_full(page, visit, reader):
    reader.profile("taken", description="cinema")
    visit("new")
    page.get_by_label("What do you want to read?").fill(WHEAT)
    expect(page.get_by_text(re.compile(r"\d+ of \d+ documents would have passed"))).to_be_visible()
    expect(page.locator(".preview .title").first).to_contain_text("wheat")

    page.get_by_label("Name").fill("taken")
    press(page, "Make the profile")
    expect(page.get_by_role("alert")).to_contain_text("You already have a profile called “taken”")
    assert reader.get("/profiles/taken")["description"] == "cinema"

    page.get_by_label("Name").fill("crops? 100% #1")
    press(page, "Make the profile")
    expect(page.get_by_role("heading", level=1)).to_have_text("crops? 100% #1")
    assert [title.partition("-")[0] for title in titles(page)[:5]] == ["wheat"] * 5
    page.get_by_role("link", name="As delivered").click()
    expect(page.get_by_role("link", name="See the best so far")).to_be_visible()


def test_keys_vote_reorder_and_undo(page, visit, reader, crops):
    visit("profiles/crops")
    before, current = titles(page), page.locator("article[aria-current]")
    page.keyboard.press("j")
    page.keyboard.press("n")
    expect(page.get_by_role("article", name=before[1], exact=True)).to_have_count(0)
    assert labels(reader) == {before[1]: False}
    ranked = [entry["document"]["id"] for entry in reader.get("/profiles/crops/queue", group=True)["items"]]
    after = titles(page)
    assert after[0] == before[0], "what the reader has passed stays put"
    assert after[1:6] == [id for id in ranked if id != before[0]][:5]
    assert after[1:10] != before[2:11]

    page.keyboard.press("y")
    expect(current).not_to_have_attribute("aria-label", after[1])
    assert labels(reader) == {before[1]: False, after[1]: True}

    page.keyboard.press("u")
    page.keyboard.press("u")
    expect(current).to_have_attribute("aria-label", before[1])
    expect(current).to_be_focused()
    assert (labels(reader), titles(page)) == ({}, before)

    page.keyboard.press("w")
    expect(current).to_contain_text(f"You wrote: {WHEAT}")


def test_earlier_votes_can_be_changed_and_withdrawn(page, visit, reader, crops):
    reader.label("crops", {"wheat-3": True})
    reader.label("crops", {"film-0": True})
    visit("profiles/crops/inbox/voted")
    assert titles(page) == ["film-0", "wheat-3"]
    less = page.get_by_role("article", name="film-0").get_by_role("button", name="Less like this")
    less.click()
    expect(less).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("n")
    expect(less).to_have_attribute("aria-pressed", "false")
    assert labels(reader) == {"wheat-3": True}
    press(page, "Undo")
    expect(less).to_have_attribute("aria-pressed", "true")
    assert labels(reader) == {"wheat-3": True, "film-0": False}


def test_a_vote_that_fails_says_so_and_keeps_the_card(page, visit, reader, crops):
    visit("profiles/crops")
    before = titles(page)
    page.route("**/v1/feedback*", lambda request: request.abort(), times=1)
    page.keyboard.press("y")
    expect(page.get_by_role("status")).to_contain_text("Tamiz does not answer")
    assert titles(page) == before
    page.keyboard.press("y")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert labels(reader) == {before[0]: True}


def test_arrivals_are_offered_and_their_copies_fold_and_leave_together(page, visit, site, reader):
    reader.profile("bees", description="beekeepers honey hives 蜂蜜")
    visit("profiles/bees")
    text = "Beekeepers say that honey from their hives is no honeymoon. 今年蜂蜜很好。" + news.text("film", 0)
    site.api.post(*({"title": "Honey flows", "text": text, "source": f"Outlet {n}"} for n in range(3)))
    press(page, "Sift 3 new documents")
    card = page.get_by_role("article", name="Honey flows")
    expect(card).to_have_count(1)
    marks = set(card.locator("mark").all_inner_texts())
    assert {"Honey", "honey", "hives", "蜂蜜"} <= marks
    expect(card.locator(".text mark", has_text="honey")).to_have_count(1)
    press(page, "+2 near copies")
    expect(card.get_by_role("list", name="Near copies").get_by_role("listitem")).to_have_count(2)
    card.get_by_role("button", name="More like this").click()
    expect(card).to_have_count(0)


def test_a_goal_and_a_rule_are_saved_and_the_rule_explains_what_it_holds_back(page, visit, site, reader):
    reader.profile("crops", description="barley", examples=[WHEAT], half_life_days=30)
    visit("profiles/crops/settings")
    page.get_by_label("What do you want to read?").fill("barley and drought")
    page.get_by_label("Goal").select_option("Miss little")
    page.get_by_label("Caught, of what you want").fill("95")
    page.get_by_label("Must have none of").fill("???")
    press(page, "Save")
    expect(page.get_by_role("alert").first).to_contain_text("a phrase needs at least one word")
    page.get_by_label("Must have none of").fill("silo\n\n grain export ")
    press(page, "Save")
    expect(page.locator(".description")).to_have_text("barley and drought")
    saved = reader.get("/profiles/crops")
    assert (saved["goal"], saved["rules"]["never"]) == ({"recall": 0.95}, ["silo", "grain export"])
    assert (saved["examples"], saved["half_life_days"]) == ([WHEAT], 30)

    site.api.post({"title": "wheat in store", "text": "A silo of barley and wheat after the drought."})
    page.get_by_role("link", name="Held back").click()
    expect(page.get_by_text("Your rule holds it back: it has “silo”.").first).to_be_visible()


def test_starting_over_an_atom_link_and_deleting(page, visit, site, reader, crops):
    reader.label("crops", {"wheat-0": True, "film-0": False})
    visit("profiles/crops/settings")
    press(page, "Start over")
    expect(page.get_by_role("status")).to_contain_text("Set 2 votes aside.")
    assert reader.stats("crops")["set_aside"] == 2
    press(page, "Bring the votes back")
    expect(page.get_by_role("status")).to_contain_text("Brought 2 votes back.")

    press(page, "Make a link")
    link = page.get_by_label("Atom link").input_value()
    assert site.api.http.get(link).status_code == 200
    press(page, "Revoke")
    expect(page.get_by_label("Atom link")).to_have_count(0)
    assert site.api.http.get(link).status_code == 404

    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete this profile")
    expect(page.get_by_role("heading", level=1)).to_have_text("New profile")
    assert reader.get("/profiles")["items"] == []


def test_teach_me_asks_about_close_calls_and_measures_recall_blind(page, visit, site, reader, crops):
    site.api.post(*(story | {"title": story["id"]} for story in news.stream(10, start=100)))
    site.api.settle()
    visit("profiles/crops/teach")
    closest = reader.get("/profiles/crops/queue", order="uncertain", group=True, limit=5)["items"]
    assert titles(page) == [entry["document"]["title"] for entry in closest]

    sample = reader.get("/profiles/crops/queue", order="sample", limit=29)["items"]
    reader.label("crops", news.verdicts("wheat", [entry["document"] for entry in sample]))
    reader.label("crops", {reader.matched("crops")[0]: True})
    page.get_by_role("link", name="Spot check").click()
    expect(page.get_by_text("and there are 29.")).to_be_visible()
    expect(page.locator("mark, .score")).to_have_count(0)
    page.keyboard.press("n")
    expect(page.get_by_text(re.compile(r"Recall is about \d+%"))).to_be_visible()


def test_retraining_shows_progress_and_versions_can_be_switched(page, visit, reader, crops):
    visit("profiles/crops/training")
    press(page, "Retrain")
    expect(page.get_by_role("alert")).to_contain_text("Give more feedback first")

    reader.label("crops", news.verdicts("wheat", news.stream(10)))
    page.get_by_label("Switch to it").select_option("In any case")
    # The polls go unanswered for now, or a quick job would end before its bar is seen.
    page.route("**/v1/jobs/*", lambda _: None)
    press(page, "Retrain")
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.unroute("**/v1/jobs/*")
    expect(page.get_by_text("is trained, and now serves.")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_be_hidden()
    assert reader.stats("crops")["serving"] == "rbf"

    press(page, "Use this")
    expect(page.get_by_role("listitem").filter(has_text="Adaptive model")).to_contain_text("Serving")
    assert reader.stats("crops")["serving"] == "adaptive"


def test_a_job_for_implied_votes_is_not_shown_as_training(page, visit, crops):
    job = {"id": "1", "kind": "implied", "profile": "crops", "state": "queued", "progress": 0}
    page.route("**/v1/jobs?*", lambda request: request.fulfill(json={"items": [job], "more": False}), times=1)
    visit("profiles/crops/training")
    expect(page.get_by_role("button", name="Retrain")).to_be_visible()
    assert not page.get_by_role("progressbar").is_visible()


def test_a_reader_is_told_who_may_add_sources(page, visit):
    visit("sources")
    expect(page.get_by_text("Only an admin can add feeds here.")).to_be_visible()
    expect(page.locator("main input")).to_have_count(0)
    press(page, "Add my own feeds and files")
    expect(page.get_by_text("The stream is private.")).to_be_visible()
    expect(page.get_by_label("Address of a feed")).to_be_visible()


def test_an_admin_drops_a_file_and_an_opml_list(page, visit, site):
    def drop(label, name, content):
        page.get_by_label(label).set_input_files({"name": name, "mimeType": "", "buffer": content})

    site.api.profile("papers")
    visit("sources", site.api.key)
    page.get_by_label("let it teach").select_option("papers")
    drop("Drop files", "papers.csv", "Title;Included\nCafé study;yes\n;no\n".encode("utf-16"))
    expect(page.get_by_text("Read 2: 1 new, 1 rejected. 1 label taught the profile.")).to_be_visible()
    expect(page.get_by_text("papers.csv, line 3")).to_be_visible()
    drop("Drop files", "old.csv", "Title\nLe café était déjà très cher à Genève\n".encode("cp1252"))
    expect(page.get_by_text("old.csv: read as cp1252")).to_be_visible()

    with FeedServer() as feeds:
        outlines = f'<outline text="Gone" xmlUrl="{feeds.url}/gone"/><outline text="Odd" xmlUrl="ftp:x"/>'
        drop("OPML", "feeds.opml", f"<opml><body>{outlines}</body></opml>".encode())
        expect(page.get_by_text("Added 1 feed;")).to_be_visible()
        expect(page.get_by_text("Odd, line 1")).to_be_visible()
        expect(page.locator("li.split", has_text="Gone").locator(".trouble")).to_contain_text("404")
        page.once("dialog", lambda dialog: dialog.accept())
        press(page, "Remove")
        expect(page.locator("li.split", has_text="Gone")).to_have_count(0)


UNLABELLED = """() => [...document.querySelectorAll("input, select, textarea, button, a")]
    .filter((each) => !each.ariaLabel && !each.labels?.length)
    .filter((each) => !(each.matches("button, a") && each.textContent))
    .map((each) => each.outerHTML)"""


def test_every_page_fits_a_small_phone_and_labels_its_controls(page, visit, reader):
    name = "W" * 60
    reader.profile(name, description=WHEAT)
    page.set_viewport_size({"width": 340, "height": 700})
    visit(f"profiles/{name}/settings")
    for link in ["Inbox", "Held back", "Teach me", "Stats", "Training", "Settings", "Sources", "New profile"]:
        if not page.get_by_role("link", name=link, exact=True).is_visible():
            press(page, "Menu")
        page.get_by_role("link", name=link, exact=True).click()
        expect(page).to_have_title(re.compile(f"^{link}"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, link
        assert page.evaluate(UNLABELLED) == []
