"""A new reader's first quarter of an hour, from an empty installation."""

import re

from playwright.sync_api import expect

from tests import news
from tests.feed_server import LOOPBACK, FeedServer
from tests.services import Api, Service, wait_until
from tests.web.steps import sign_in


def items(stories):
    return [story | {"title": story["id"], "url": f"https://news.example/{story['id']}"} for story in stories]


def read_a_private_feed(page, service, reader, feeds):
    """A reader who comes before the admin has added anything."""
    page.goto(service.url)
    sign_in(page, reader.key)
    page.get_by_label("What do you want to read?").fill("Wheat harvest and grain farmers")
    page.get_by_role("button", name="Make the profile").click()
    page.get_by_role("link", name="Add feeds or a file").click()
    expect(page.get_by_text("The stream is private.")).to_be_visible()
    page.get_by_label("Address of a feed").fill(feeds.publish("/own.xml", items(news.stream(2))))
    page.get_by_role("button", name="Add the feed").click()
    page.get_by_role("link", name="Go to your inbox").click()
    expect(page.get_by_role("article").first).to_have_attribute("aria-label", re.compile("^wheat"))
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Key")).to_be_visible()


def test_an_empty_installation_becomes_a_profile_that_learns_from_a_feed(page, tmp_path):
    with Service(tmp_path, admin_key=None, allowed_networks=LOOPBACK) as service, FeedServer() as feeds:
        link, key = re.search(r"http://\S+/#key=(\S+)", service.log.read_text()).group(0, 1)
        api = Api(service.api.http, key)
        read_a_private_feed(page, service, api.with_key("user", user="ana"), feeds)
        assert api.get("/stats")["documents"] == 0

        page.goto(link)
        expect(page.get_by_text("Your link has filled in the key.")).to_be_visible()
        page.get_by_role("button", name="Sign in").click()

        page.get_by_label("What do you want to read?").fill("Wheat harvest and grain farmers")
        expect(page.get_by_text("There is nothing to try it on yet")).to_be_visible()
        assert key not in page.url
        page.get_by_role("button", name="Make the profile").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Wheat harvest")

        page.get_by_role("link", name="Add feeds or a file").click()
        expect(page.get_by_text("The stream is shared.")).to_be_visible()
        page.get_by_label("Address of a feed").fill(feeds.publish("/news.xml", items(news.stream(10))))
        page.get_by_role("button", name="Add the feed").click()
        expect(page.get_by_role("listitem").filter(has_text="Local news")).to_contain_text("60 documents")
        api.settle()

        page.get_by_role("link", name="Go to your inbox").click()
        current = page.locator("article[aria-current]")
        expect(current).to_have_attribute("aria-label", re.compile("^wheat"))
        assert {"wheat", "harvest", "grain", "farmers"} & set(current.locator("mark").all_inner_texts())

        # The reader also wants news of space, which the sentence never said, and nothing of the rest.
        unseen = [news.text("space", "unseen"), news.text("film", "unseen")]
        assert api.delivers("Wheat harvest", *unseen) == [False, False]
        page.get_by_role("link", name="Held back").click()
        for shown in (21, 41):
            page.get_by_role("button", name="Show more").click()
            expect(page.get_by_role("article").nth(shown - 1)).to_be_attached()
        for id, thumb in [("film-0", "Less"), ("space-0", "More")]:
            card = page.get_by_role("article", name=id, exact=True)
            card.get_by_role("button", name=f"{thumb} like this").click()
            expect(card).to_have_count(0)
        # Not in the browser, since a story that comes to pass may leave this list at any moment.
        found = api.get("/documents", q='title:"space-1" OR title:"space-2"')["items"]
        api.label("Wheat harvest", {item["id"]: True for item in found})
        wait_until(lambda: api.delivers("Wheat harvest", *unseen) == [True, False], 30)

        feeds.publish("/news.xml", items(news.stream(3, start=10)))
        page.get_by_role("link", name="Sources").click()
        page.get_by_role("button", name="Fetch now").click()
        expect(page.get_by_text("The stream holds 78 documents.")).to_be_visible()
        page.get_by_role("link", name="Go to your inbox").click()
        page.get_by_role("link", name="As delivered").click()
        arrival = page.get_by_role("article", name=re.compile(r"^space-1\d")).first
        liked = arrival.get_by_role("button", name="More like this")
        liked.click()
        expect(liked).to_have_attribute("aria-pressed", "true")
        expect(page.get_by_role("article", name=re.compile(r"^film-1\d"))).to_have_count(0)

        page.get_by_role("link", name="Stats").click()
        expect(page.get_by_role("img", name="Precision over time, lately 100%")).to_be_visible()
        expect(page.get_by_role("img", name="Deliveries a day")).to_be_visible()
        expect(page.get_by_text("likely 21% to 100%")).to_be_visible()
        assert service.log.read_text().count(key) == 2, "only the first start's two lines hold the key"
