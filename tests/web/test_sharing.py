"""Private streams and shared profiles, as their owners and members meet them."""

import re
import uuid

import pytest
from playwright.sync_api import expect

from tests import news
from tests.web.steps import UNLABELLED, WHEAT, confirm, drop, follow, press, titles


def user_of(api):
    return api.get("/me")["user"]


def assert_fits_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert page.evaluate(UNLABELLED) == []
    page.set_viewport_size({"width": 900, "height": 600})


@pytest.fixture
def owner(site):
    """Another user, whose stream `farm` holds a few stories."""
    api = site.api.with_key("user", user=f"<i>{uuid.uuid4().hex}&?")
    api.call("PUT", "/streams/farm")
    stories = [story | {"title": story["id"]} for story in news.stream(2, start=500)]
    api.call("POST", "/documents/batch", {"documents": stories}, stream="farm")
    return api


def test_a_stream_is_made_filled_shared_configured_and_deleted(page, visit, reader):
    reader.profile("common", description=WHEAT)
    visit("sources")
    expect(page.locator(".sidebar .group")).to_have_count(0)
    follow(page, "New stream")
    page.get_by_label("Name").fill("R&D #1")
    page.keyboard.press("Enter")
    expect(page.locator(".notice")).to_contain_text("Only you and this Tamiz's admins can see what you add")
    drop(page, "a.csv", f"Title\n{WHEAT}\nA cup final\n")
    follow(page, "Make a profile")
    page.get_by_label("What do you want to read?").fill(WHEAT)
    expect(page.locator(".preview")).to_contain_text("of 2 documents")
    press(page, "Make the profile")
    expect(page.locator(".sidebar .group")).to_have_text(["Common stream", "R&D #1"])

    follow(page, "Sources")
    follow(page, "Sharing and settings")
    page.get_by_label("User", exact=True).fill("bo")
    page.keyboard.press("Enter")
    expect(page.get_by_text("You, bo and this Tamiz's admins can see")).to_be_visible()
    press(page, "Make writer")
    expect(page.get_by_role("button", name="Make reader")).to_be_focused()
    page.get_by_label("Days to keep").fill("30")
    page.get_by_label("sentence encoder").select_option("Never")
    page.once("dialog", lambda dialog: dialog.dismiss())
    press(page, "Save")
    expect(page.get_by_text("Nothing was saved.")).to_be_visible()
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    confirm(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert_fits_a_phone(page)

    follow(page, "New stream")
    page.get_by_label("Name").fill("R&D #1")
    press(page, "Make the stream")
    expect(page.get_by_role("alert")).to_contain_text("There is already a stream")
    saved = reader.get("/streams/R&D %231")
    assert (saved["members"], saved["retention_days"], saved["encoder"]) == ({"bo": "writer"}, 30, "off")

    page.go_back()
    confirm(page, "Remove")
    expect(page.get_by_text("The stream is private.")).to_be_visible()
    confirm(page, "Delete this stream")
    expect(page.get_by_text("Only an admin can add feeds here.")).to_be_visible()
    assert [stream["name"] for stream in reader.get("/streams")["items"]] == ["default"]


def test_a_member_outside_the_stream_votes_in_their_own_name(page, visit, reader, owner):
    owner.profile("crops", description=WHEAT, stream="farm", members=[user_of(reader)])
    owner.label("crops", {"wheat-500": True})
    reader.profile("crops", description="cinema")
    visit()
    page.get_by_role("link", name=f"crops by {user_of(owner)}").click()
    expect(page.get_by_text(f"Shared by {user_of(owner)}")).to_be_visible()
    follow(page, "Voted")
    expect(page.get_by_text(f"{user_of(owner)} voted up")).to_be_visible()
    assert titles(page) == ["wheat-500"]
    expect(page.locator(".thumb[aria-pressed=true], i")).to_have_count(0)
    assert_fits_a_phone(page)

    less = page.get_by_role("button", name="Less like this")
    for pressed, votes in [("true", [False, True]), ("false", [True])]:
        less.click()
        expect(less).to_have_attribute("aria-pressed", pressed)
        assert sorted(label["relevant"] for label in owner.get("/profiles/crops/labels")["items"]) == votes

    follow(page, "Training")
    expect(page.get_by_text("can train a model")).to_be_visible()
    expect(page.locator("main button")).to_have_count(0)
    follow(page, "Settings")
    expect(page.get_by_label("What do you want to read?")).to_be_disabled()
    expect(page.locator("main button")).to_have_text(["Leave this profile"])
    follow(page, "Outputs")
    press(page, "Make a link")
    expect(page.get_by_label("Atom link")).to_be_visible()
    follow(page, "Settings")
    confirm(page, "Leave this profile")
    expect(page.get_by_role("status")).to_have_text("Left “crops”.")
    assert owner.get("/profiles/crops")["members"] == []


def test_settings_share_rename_and_refuse_to_undo_another_tab(page, visit, reader):
    reader.profile("crops", description=WHEAT)
    visit("profiles/crops/settings")
    page.get_by_label("User", exact=True).fill("bo")
    press(page, "Share")
    expect(page.get_by_role("list", name="Members")).to_contain_text("bo")
    page.get_by_label("Name", exact=True).fill("grain")
    press(page, "Rename")
    expect(page.get_by_role("heading", level=1)).to_have_text("grain")

    sentence = page.get_by_label("What do you want to read?")
    reader.call("PATCH", "/profiles/grain", {"description": "barley"})
    sentence.fill("oats")
    press(page, "Save")
    expect(page.get_by_text("Nothing was saved: this was changed in another tab")).to_be_visible()
    expect(sentence).to_have_value("oats")
    press(page, "Load the latest version")
    expect(page.locator(".description")).to_have_text("barley")
    press(page, "Discard")
    expect(sentence).to_have_value("barley")
    assert reader.get("/profiles/grain")["members"] == ["bo"]


def test_a_confined_key_is_offered_only_its_stream(page, visit, site, owner):
    confined = site.api.with_key("user", user=uuid.uuid4().hex, stream=f"{user_of(owner)}/farm")
    visit(key=confined.key)
    expect(page.get_by_label("Read from")).to_have_count(0)
    page.get_by_label("What do you want to read?").fill(WHEAT)
    press(page, "Make the profile")
    expect(page.get_by_role("article").first).to_have_attribute("aria-label", re.compile("^wheat-50"))
    follow(page, "Sources")
    expect(page.get_by_text("and the stream's writers can add feeds here.")).to_be_visible()
    expect(page.locator("main :is(input, button):visible")).to_have_count(0)
    expect(page.get_by_role("link", name="New stream")).to_have_count(0)

    owner.call("PATCH", "/streams/farm", {"members": {}})
    page.reload()
    expect(page.get_by_text("no longer shared with you")).to_be_visible()
    press(page, "Sign out")
    expect(page.get_by_label("Key")).to_be_visible()
