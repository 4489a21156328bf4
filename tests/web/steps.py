"""Steps that several browser tests share."""

from tests.services import wait_until

WHEAT = "wheat harvest grain farmers"
UNLABELLED = """() => [...document.querySelectorAll("input, select, textarea, button, a")]
    .filter((each) => !each.ariaLabel && !each.labels?.length)
    .filter((each) => !(each.matches("button, a") && each.textContent))
    .map((each) => each.outerHTML)"""


def titles(page):
    return page.get_by_role("article").evaluate_all("cards => cards.map(card => card.ariaLabel)")


def labels(reader):
    found = reader.get("/profiles/crops/labels")["items"]
    return {item["document"]: item["relevant"] for item in found if not item["set_aside"]}


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def follow(within, name):
    within.get_by_role("link", name=name, exact=True).click()


def confirm(page, name):
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, name)


def sign_in(page, key):
    page.get_by_label("Key").fill(key)
    press(page, "Sign in")


def drop(page, name, content, label="Drop files"):
    buffer = content.encode() if isinstance(content, str) else content
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "", "buffer": buffer})


def eventually(page, condition):
    """The page stores its changes in the background, and Playwright serves routes only while it is called."""
    wait_until(lambda: page.evaluate("1") and condition(), 30)
