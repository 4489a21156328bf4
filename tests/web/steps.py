"""What the browser tests do again and again."""

from tests.services import wait_until

WHEAT = "wheat harvest grain farmers"


def titles(page):
    return page.get_by_role("article").evaluate_all("cards => cards.map(card => card.ariaLabel)")


def labels(reader):
    found = reader.get("/profiles/crops/labels")["items"]
    return {item["document"]: item["relevant"] for item in found if not item["set_aside"]}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def eventually(page, condition):
    """The page stores its changes in the background, and Playwright serves routes only while it is called."""
    wait_until(lambda: page.evaluate("1") and condition(), 30)
