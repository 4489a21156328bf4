"""Real Chromium, and real services for it to visit."""

import uuid

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import news
from tests.feed_server import LOOPBACK
from tests.mail_server import MailServer
from tests.services import Service, program
from tests.web.steps import WHEAT, sign_in

QUIET = [
    *["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
    *["--disable-gpu", "--no-first-run"],
]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def chromium():
    return str(program("chromium", "chromium-browser"))


# Playwright keeps an event loop running, which must not outlast the tests that need it.
@pytest.fixture(scope="package")
def tab(chromium):
    """One for all these tests, since opening a window costs more than most tests do."""
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser,
    ):
        yield browser.new_context(reduced_motion="reduce", timezone_id="Asia/Tokyo").new_page()


@pytest.fixture
def page(tab):
    """The tab, signed out. A script error, or a breach of the security policy, fails the test."""
    errors, lines = [], []
    listeners = {
        "pageerror": lambda error: errors.append(error),
        "console": lambda line: lines.append(line.text),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 900, "height": 600})
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.unroute_all(behavior="ignoreErrors")
    tab.evaluate("localStorage.clear(); sessionStorage.clear()")
    tab.context.clear_cookies()
    tab.goto("about:blank")
    assert errors + [line for line in lines if "Content Security Policy" in line] == []


@pytest.fixture(scope="session")
def site(chromium, tmp_path_factory):
    """A service whose stream already holds 20 stories on each topic."""
    with (
        MailServer() as mail,
        Service(tmp_path_factory.mktemp("site"), allowed_networks=LOOPBACK, **mail.settings) as running,
    ):
        running.mail = mail
        running.api.post(*(story | {"title": story["id"]} for story in news.stream(20)))
        running.api.settle()
        yield running


@pytest.fixture
def reader(site):
    """The API as a user of this test's own, who may neither post documents nor add feeds."""
    return site.api.with_key("user", user=uuid.uuid4().hex)


@pytest.fixture
def crops(reader):
    reader.profile("crops", description=WHEAT)


@pytest.fixture
def visit(page, site, reader):
    """Sign in, by default as the reader, and go to a page of the inbox."""

    def sign_in_at(path="", key=reader.key):
        page.goto(f"{site.url}/#/{path}")
        sign_in(page, key)
        expect(page.locator(".shell")).to_be_visible()

    return sign_in_at
