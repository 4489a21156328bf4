"""Each page of the inbox, over a stream that was there before the profile."""

import re

from playwright.sync_api import expect

from tests import news
from tests.feed_server import FeedServer
from tests.web.steps import UNLABELLED, WHEAT, confirm, drop, follow, press, titles


def test_a_sentence_is_previewed_and_its_inbox_starts_full(page, visit, reader):
    reader.profile("taken", description="cinema")
    visit("new")
    page.get_by_label("What do you want to read?").fill(WHEAT)
    expect(page.get_by_text(re.compile(r"\d+ of \d+ documents would have passed"))).to_be_visible()
    expect(page.locator(".preview .title").first).to_contain_text("wheat")

    page.get_by_label("What do you want to read?").fill(f"I want to read about {WHEAT}")
    expect(page.get_by_label("Name")).to_have_attribute("placeholder", "Wheat harvest grain")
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


def test_a_goal_and_a_rule_are_saved_and_the_rule_explains_what_it_holds_back(page, visit, site, reader):
    reader.profile("crops", description="barley", examples=[WHEAT], half_life_days=30)
    visit("profiles/crops/settings")
    page.get_by_label("What do you want to read?").fill("barley and drought")
    page.get_by_label("Goal").select_option("Miss little")
    page.get_by_label("Caught, of what you want").fill("95")
    page.get_by_label("Must have none of").fill("???")
    press(page, "Save")
    expect(page.get_by_role("alert").first).to_contain_text(
        "Must have none of: A phrase needs at least one word"
    )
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
    page.get_by_role("button", name="Start over").dblclick(delay=150)
    expect(page.get_by_role("status")).to_contain_text("Set 2 votes aside.")
    assert reader.stats("crops")["set_aside"] == 2
    press(page, "Bring the votes back")
    expect(page.get_by_role("status")).to_contain_text("Brought 2 votes back.")

    page.get_by_role("link", name="Outputs").click()
    press(page, "Make a link")
    link = page.get_by_label("Atom link").input_value()
    assert site.api.http.get(link).status_code == 200
    press(page, "Revoke")
    expect(page.get_by_label("Atom link")).to_have_count(0)
    assert site.api.http.get(link).status_code == 404

    page.get_by_role("link", name="Settings").click()
    confirm(page, "Delete this profile")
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
    expect(page.get_by_role("button", name="Retrain")).to_be_hidden()
    page.unroute("**/v1/jobs/*")
    expect(page.get_by_text("is trained, and now serves.")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_be_hidden()
    assert reader.stats("crops")["serving"] == "rbf"

    press(page, "Use this")
    expect(page.get_by_role("listitem").filter(has_text="Adaptive model")).to_contain_text("Serving")
    assert reader.stats("crops")["serving"] == "adaptive"
    expect(page.get_by_text("now serves")).to_have_count(0)

    page.get_by_label("Switch to it").select_option("If it does clearly better")
    press(page, "Retrain")
    expect(page.get_by_text("did not clearly win: it is not ahead")).to_be_visible()


def test_cancelling_stops_every_training_of_the_profile(page, visit, reader, crops):
    reader.label("crops", news.verdicts("wheat", news.stream(10)))
    visit("profiles/crops/training")
    page.route("**/v1/jobs/*", lambda _: None)
    press(page, "Retrain")
    expect(page.get_by_role("progressbar")).to_be_visible()
    reader.call("POST", "/jobs", {"kind": "pheromone", "profile": "crops", "promote": "always"})
    press(page, "Cancel")
    outcome = page.locator("main").get_by_role("status")
    expect(outcome).not_to_be_empty()
    assert reader.get("/jobs", state="active")["items"] == []
    assert ("now serves" in outcome.inner_text()) == (reader.stats("crops")["serving"] != "adaptive")


def test_a_job_for_implied_votes_is_not_shown_as_training(page, visit, crops):
    job = {"id": "1", "kind": "implied", "profile": "crops", "state": "queued", "progress": 0}
    page.route("**/v1/jobs?*", lambda request: request.fulfill(json={"items": [job], "more": False}), times=1)
    visit("profiles/crops/training")
    expect(page.get_by_role("button", name="Retrain")).to_be_visible()
    assert not page.get_by_role("progressbar").is_visible()


def test_a_reader_is_told_who_may_add_sources(page, visit):
    visit("sources")
    expect(page.get_by_text("Only an admin can add feeds here.")).to_be_visible()
    expect(page.locator("main input:visible")).to_have_count(0)
    press(page, "Add my own feeds and files")
    expect(page.get_by_text("The stream is private.")).to_be_visible()
    expect(page.get_by_label("Address of a feed")).to_be_visible()


def test_an_admin_drops_a_file_and_an_opml_list(page, visit, site):
    site.api.profile("papers")
    visit("sources", site.api.key)
    page.get_by_label("let it teach").select_option("papers")
    drop(page, "papers.csv", "Title;Included\nCafé study;yes\n;no\n".encode("utf-16"))
    expect(page.get_by_text("Read 2: 1 new, 1 rejected. 1 label taught the profile.")).to_be_visible()
    expect(page.get_by_text("papers.csv, line 3")).to_be_visible()
    drop(page, "old.csv", "Title\nLe café était déjà très cher à Genève\n".encode("cp1252"))
    expect(page.get_by_text("old.csv: read as cp1252")).to_be_visible()

    with FeedServer() as feeds:
        outlines = f'<outline text="Gone" xmlUrl="{feeds.url}/gone"/><outline text="Odd" xmlUrl="ftp:x"/>'
        drop(page, "feeds.opml", f"<opml><body>{outlines}</body></opml>", label="OPML")
        expect(page.get_by_text("Added 1 feed;")).to_be_visible()
        expect(page.get_by_text("Odd, line 1")).to_be_visible()
        expect(page.locator("li.split", has_text="Gone").locator(".trouble")).to_contain_text("404")
        confirm(page, "Remove")
        expect(page.locator("li.split", has_text="Gone")).to_have_count(0)


def test_every_page_fits_a_small_phone_and_labels_its_controls(page, visit, reader):
    name = "W" * 60
    reader.profile(name, description=WHEAT)
    page.set_viewport_size({"width": 340, "height": 700})
    visit(f"profiles/{name}/settings")
    for link in [
        *["Inbox", "Held back", "Teach me", "Stats", "Training", "Outputs", "Settings"],
        *["All profiles", "Saved", "Sources", "New profile"],
    ]:
        if not page.get_by_role("link", name=link, exact=True).is_visible():
            press(page, "Menu")
        follow(page, link)
        expect(page).to_have_title(re.compile(f"^{link}"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, link
        assert page.evaluate(UNLABELLED) == []
