"""Previewing, importing and undoing files, and the settings of sources."""

import pytest
from playwright.sync_api import expect

from tests.feed_server import FeedServer
from tests.web.steps import drop, press

DUTCH = "Kop;Verhaal;Dag;Houden\nMos op daken;Mos groeit traag.;03/04/2026;ja\nPadden;Ze trekken.;;nee\n"
RIS = "TY  - JOUR\nTI  - <i>Moss</i> on slate roofs\nDO  - 10.5555/moss\nER  - \n"


@pytest.fixture
def own(reader):
    reader.stream("own")
    return f"sources/{reader.get('/me')['user']}%2Fown"


def test_an_unread_file_is_previewed_with_options_imported_and_undone(page, visit, reader, own):
    page.set_viewport_size({"width": 340, "height": 700})
    visit(own)
    drop(page, "dutch.csv", DUTCH)
    upload = page.locator(".upload")
    expect(upload).to_contain_text("no column is named")
    press(upload, "Change how it is read")
    upload.get_by_label("Title").select_option("Kop")
    for label, column in {"Text": "Verhaal", "Date": "Dag", "Relevant": "Houden"}.items():
        upload.get_by_label(label, exact=True).select_option(column)
    expect(upload.get_by_role("status")).to_contain_text("may be day or month first")
    upload.get_by_label("Dates").select_option("dmy")
    upload.get_by_label("Default source").fill("Krant")
    upload.get_by_label("Profile to teach").select_option("A new profile")
    upload.get_by_label("Its name").fill("moss")
    page.keyboard.press("Enter")
    expect(upload.get_by_role("status")).to_contain_text("would give 2 new. 2 labels, 1 of them relevant.")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert (reader.get("/stats", stream="own")["documents"], reader.get("/profiles")["items"]) == (0, [])

    press(upload, "Import")
    expect(upload).to_contain_text("Read 2: 2 new. 2 labels taught the profile.")
    labels = reader.get("/profiles/moss/labels", full=True)["items"]
    (liked,) = (label["content"] for label in labels if label["relevant"])
    assert (liked["text"], liked["source"]) == ("Mos groeit traag.", "Krant")
    assert liked["published"].startswith("2026-04-03")
    press(upload, "Undo")
    expect(upload).to_contain_text("Undone: 2 documents deleted, 2 labels taken back.")
    assert reader.get("/stats", stream="own")["documents"] == 0


def test_imports_are_listed_with_their_merges_and_an_undo_names_what_it_kept(page, visit, reader, own):
    reader.call("POST", "/files", RIS.encode(), name="<first>.ris", stream="own")
    visit(own)
    page.get_by_label("Preview first").check()
    drop(page, "later.csv", "DOI,Title,Abstract\n10.5555/moss,<i>Moss</i> on slate roofs,It grew slowly.\n")
    expect(page.get_by_text("It would give 0 new, 1 merged.")).to_be_visible()
    expect(page.get_by_label("Text", exact=True)).to_have_value("Abstract")
    press(page, "Import")
    page.get_by_text("Merges").click()
    records = ["<first>.ris, line 1 (added the paper)", "later.csv, line 2"]
    expect(page.get_by_label("Merges").locator("li li")).to_have_text(records)
    expect(page.get_by_label("Merges")).to_contain_text("<i>Moss</i> on slate roofs")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page.get_by_label("Imports").locator("> li").last, "Undo")
    page.get_by_text("1 kept, because of later work").click()
    expect(page.get_by_text("doi:10.5555/moss: it has changed since")).to_be_visible()
    expect(page.get_by_label("Imports").locator("> li")).to_have_count(1)


def test_a_feed_fetches_pages_and_miniflux_shows_its_profile(page, visit, reader, own):
    reader.profile("rates", stream="own")
    reader.call("POST", "/sources/miniflux", {"secret": reader.key, "profile": "rates"}, stream="own")
    visit(own)
    miniflux = page.locator("li.split", has_text="Miniflux")
    expect(miniflux).to_contain_text("/rates")
    expect(miniflux).to_contain_text("INTEGRATION_ALLOW_PRIVATE_NETWORKS=1")
    with FeedServer() as feeds:
        url = feeds.publish("/news.xml", [{"title": "Rates fall", "url": f"{feeds.url}/gone"}])
        page.get_by_label("Address of a feed").fill(url.removeprefix("http://"))
        page.locator("form").get_by_label("Fetch whole articles").check()
        press(page, "Add the feed")
        feed = page.locator("li.split", has_text="Local news")
        expect(feed.locator(".warning")).to_contain_text("404")
        press(feed, "Change")
        page.get_by_role("dialog").get_by_label("Fetch whole articles").uncheck()
        press(page, "Save")
        expect(feed.locator(".warning")).to_have_count(0)
    assert not any(source["fetch_pages"] for source in reader.get("/sources", stream="own")["items"])
