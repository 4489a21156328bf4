"""The inbox in Chromium: from a click or an address to what the reader is waiting for."""

import shutil
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.workload import bodies, median_ms, post_all, stocked, wait_for_rest, workload
from benchmarks.tables import side_by_side
from tests.services import ADMIN_KEY

READERS_PROFILES = 20
# A task that is queued in an animation frame runs once that frame is painted.
VOTE = """() => new Promise((resolve) => {
    const card = document.querySelector("article");
    card.querySelector("button.thumb").click();
    const look = () => requestAnimationFrame(() => (card.isConnected ? look() : setTimeout(resolve)));
    look();
})"""


def _steps(page: Page, url: str) -> dict[str, Callable[[int], None]]:
    """Each takes the number of a profile, and begins where the one before has left the page."""

    def shown(selector: str) -> None:
        # Playwright's own wait for a selector looks less and less often.
        page.wait_for_function("selector => document.querySelector(selector) !== null", arg=selector)

    def load(number: int) -> None:
        page.goto("about:blank")
        page.goto(f"{url}/#/profiles/p{number}")
        shown("article")

    def load_all(_: int) -> None:
        page.goto("about:blank")
        page.goto(f"{url}/#/all")
        shown("article")

    def vote(_: int) -> None:
        page.evaluate(VOTE)

    def rank_again(_: int) -> None:
        with page.expect_response("**/verdicts?*"):
            page.evaluate(VOTE)

    def turn_to(place: str, selector: str) -> Callable[[int], None]:
        def turn(number: int) -> None:
            page.evaluate(
                "selector => document.querySelectorAll(selector).forEach(old => old.remove())", selector
            )
            page.goto(f"{url}/#/profiles/p{number}{place}")
            shown(selector)

        return turn

    return {
        "Load the page, to the first document": load,
        "A vote, to the next document": vote,
        "A vote, until it is stored and the rest is ranked anew": rank_again,
        "Load the page of all profiles": load_all,
        "Turn to another profile": turn_to("", "article"),
        "Turn to a profile's stats": turn_to("/stats", "main svg[role=img]"),
    }


def run(folder: Path) -> None:
    work, columns = workload(folder, "reuters21578"), {}
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        for count in 5000, 50_000:
            with stocked(work, READERS_PROFILES) as service, browser.new_page() as page:
                post_all(service, list(bodies(work.spliced(count - len(work.history)))))
                wait_for_rest(service)
                page.goto(f"{service.url}/#key={ADMIN_KEY}")
                page.get_by_role("button", name="Sign in").click()
                page.wait_for_selector(".shell")
                steps = _steps(page, service.url)
                columns[f"{count:,} documents"] = {
                    name: median_ms(step, range(9)) for name, step in steps.items()
                }
    side_by_side("Median ms", columns)
