"""Two reviewers, from the files to the report."""

import re

from playwright.sync_api import expect

from tests.reviews.papers import export, reference
from tests.web.steps import follow, press


def screen_all(page, key_for):
    for left in range(6, 0, -1):
        expect(page.get_by_text(f"{left} left for you")).to_be_visible()
        page.keyboard.press(key_for(page.locator(".paper h2").inner_text().split()[0]))
    expect(page.get_by_text("Nothing left to screen")).to_be_visible()


def test_two_reviewers_go_from_files_to_the_report(page, visit, site, reader):
    owner, main = reader.get("/me")["user"], page.locator("main")
    colleague = site.api.with_key("user", user=f"{owner}-2")
    visit("new-review")
    page.get_by_label("Name").fill("crops")
    page.get_by_label("What is it about?").fill("wheat harvest and grain farmers")
    page.get_by_label("Colleagues").fill(f"{owner}-2")
    press(page, "Start the review")
    files = {"one.ris": export(1), "two.ris": reference("film", 0).encode()}
    page.get_by_label("Drop files").set_input_files(
        [{"name": n, "mimeType": "", "buffer": b} for n, b in files.items()]
    )
    expect(page.get_by_role("button", name="Not a duplicate")).to_be_visible()
    expect(page.get_by_text("No decision was found")).to_have_count(0)
    follow(main, "Screen them")
    for shown in "wheat study 0", "Author, A.", "Journal of Examples", "2020", "doi:10.5555/wheat.0":
        expect(page.locator(".paper")).to_contain_text(shown)
    expect(page.locator(".abstract mark").first).to_be_visible()
    page.keyboard.press("m")
    page.keyboard.press("u")
    page.keyboard.press("n")
    page.keyboard.type("a fine trial\n")
    screen_all(page, lambda topic: "i" if topic in ("wheat", "space") else "1")

    press(page, "Sign out")
    visit(f"shared/{owner}/crops/papers", colleague.key)
    expect(page.get_by_text("Needs another decision")).to_have_count(6)
    expect(page.locator(".voter")).to_have_count(0)
    follow(main, "Screen")
    screen_all(page, lambda topic: "i" if topic == "wheat" else "e")

    press(page, "Sign out")
    visit("profiles/crops")
    follow(main, "1 in conflict")
    page.get_by_label("Reason to exclude").fill("Not about crops")
    press(page, "Settle: exclude")
    expect(page.get_by_text("No such papers")).to_be_visible()
    follow(main, "Included")
    expect(page.get_by_role("article")).to_contain_text("a fine trial")
    follow(main, "Progress")
    expect(page.get_by_text("All 6 records were screened, of which 1 was included.")).to_be_visible()
    expect(page.get_by_role("cell", name="0.57")).to_be_visible()
    expect(page.get_by_role("img", name="1 include found in 6 papers")).to_be_visible()

    follow(main, "Report")
    for row in (
        "Records identified 7",
        "two.ris 1",
        "Duplicates removed 1",
        "Wrong population 4",
        "Not about crops 1",
    ):
        expect(page.get_by_role("row", name=row)).to_be_visible()
    expect(page.get_by_role("img", name="flow diagram")).to_have_js_property("naturalWidth", 698)
    with page.expect_download() as download:
        press(page, "Includes as RIS")
    assert re.findall("DO  - (.*)", download.value.path().read_text()) == ["10.5555/wheat.0"]
