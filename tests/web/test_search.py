"""Searching in the inbox, and the rules that a search becomes."""

import pytest
from playwright.sync_api import expect

from tests.web.steps import labels, press


@pytest.fixture
def wires(reader):
    """A stream of 25 stories on Texaco, and one without it."""
    reader.stream("wires")
    stories = [
        {"id": f"t/{day}", "title": f"🛢 Texaco bid {day}", "text": f"<b>Join us</b> in the U.S. on day {day}"}
        | {"published": f"2026-03-{day:02}T08:00:00Z", "source": "Wire"}
        for day in range(1, 26)
    ]
    reader.post(*stories, {"id": "other", "title": "Wheat harvest", "source": "Farm"}, stream="wires")
    reader.profile("crops", description="wheat", stream="wires")


def search(page, query):
    page.get_by_label("Search documents").fill(query)
    page.keyboard.press("Enter")


def test_a_search_is_marked_paged_voted_on_opened_and_saved(page, visit, reader, wires):
    visit("profiles/crops")
    search(page, "texaco (US")
    expect(page.get_by_text("close this bracket")).to_be_visible()
    search(page, "texaco US")
    results = page.get_by_role("article")
    expect(results).to_have_count(20)
    expect(results.first.locator("mark")).to_have_text(["Texaco", "U.S"])
    expect(results.first).to_contain_text("<b>Join us</b>")
    press(page, "Show more")
    expect(results).to_have_count(25)

    results.first.get_by_label("Less like this").click()
    expect(results.first.get_by_label("Less like this")).to_have_attribute("aria-pressed", "true")
    assert labels(reader) == {"t/25": False}
    page.get_by_role("link", name="Texaco bid 25").click()
    expect(results).to_have_count(1)
    page.reload()
    expect(results.locator("mark")).to_have_count(2)
    expect(results.get_by_label("Less like this")).to_have_attribute("aria-pressed", "true")

    page.get_by_role("link", name="Back to the search").click()
    page.get_by_label("Name").fill("oil")
    press(page, "Save as a profile")
    expect(page.get_by_role("heading", level=1)).to_have_text("oil")
    results.first.get_by_role("button", name="Why?").click()
    expect(results.first).to_contain_text("Your rule delivers it")
    (result,) = reader.post("Texaco leaves the US", stream="wires")
    assert [match["profile"] for match in result["matches"]] == ["oil"]


def test_settings_keep_queries_and_offer_the_sources(page, visit, reader, wires):
    reader.call("PATCH", "/profiles/crops", {"rules": {"always": "Texaco"}})
    visit("profiles/crops/settings")
    page.get_by_label("Pick a source to block").select_option("Wire")
    expect(page.locator(".preview")).to_contain_text("0 more and 25 fewer")
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("Saved")
    rules = reader.get("/profiles/crops")["rules"]
    assert (rules["always"], rules["block_sources"]) == ("Texaco", ["Wire"])
