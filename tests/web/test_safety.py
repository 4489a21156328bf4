"""What a document, or a page of another origin, can do to a signed-in reader."""

import json

from playwright.sync_api import expect

from tests.feed_server import FeedServer
from tests.web.steps import sign_in

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>]]>'
FORGED_VOTE = """async ([url, body]) => {
    const attempts = [
        {mode: "no-cors"},
        {mode: "no-cors", headers: {"Tamiz-Token": "00"}},
        {headers: {"Tamiz-Token": "00"}},
    ];
    const send = (how) => fetch(url, {method: "POST", credentials: "include", body, ...how});
    await Promise.allSettled(attempts.map(send));
}"""


def test_markup_stays_text_and_only_web_addresses_become_links(page, visit, site, reader):
    reader.profile("<i>lava", description=f"volcano lava eruption {MARKUP}")
    urls = [
        "javascript:document.title=1",
        " JaVa\tScript:1",
        "data:text/html,x",
        "//x",
        "https://news.example/a",
    ]
    site.api.post(
        *(
            {
                "title": f"{MARKUP} {n}",
                "text": f"volcano lava eruption {MARKUP}",
                "source": MARKUP,
                "url": url,
            }
            for n, url in enumerate(urls)
        )
    )
    visit("profiles/%3Ci%3Elava/inbox/delivered")
    expect(page.get_by_role("heading", level=1)).to_have_text("<i>lava")
    card = page.get_by_role("article")
    expect(card.get_by_role("heading")).to_have_text(f"{MARKUP} 4")
    card.get_by_role("button", name="+4 near copies").click()
    expect(card.get_by_role("list", name="Near copies").get_by_role("listitem")).to_have_count(4)
    outward = card.locator("a:not([href^='#/'])")
    assert outward.evaluate_all("links => links.map(link => link.href)") == urls[-1:]
    card.get_by_role("button", name="More like this").click()
    expect(page.locator(".last")).to_contain_text(MARKUP)
    expect(page.locator("body script, main img, #toast img, i")).to_have_count(0)
    assert page.title() == "Inbox · <i>lava · Tamiz"


def test_the_browser_keeps_no_whole_key_and_signing_out_ends_it(page, visit, reader):
    visit()
    (cookie,) = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"], cookie["path"]) == (True, "Strict", "/v1")
    kept = json.dumps(page.context.storage_state())
    assert reader.key not in kept
    assert reader.key.encode().hex() not in kept
    page.reload()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Key")).to_be_visible()
    assert page.context.cookies() == []


def test_a_revoked_key_leads_back_to_signing_in(page, visit, site, reader):
    visit()
    site.api.call("DELETE", f"/keys/{reader.get('/me')['id']}")
    page.get_by_role("link", name="Sources", exact=True).click()
    sign_in(page, reader.key)
    expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")


def test_another_port_of_the_same_host_can_neither_vote_nor_switch_the_account(page, visit, site, reader):
    reader.profile("crops")
    visit()
    signed_in = page.context.cookies()
    vote = json.dumps({"profile": "crops", "document": "wheat-0", "relevant": True})
    # A plain-text form puts "=" between a name and its value, so this one's body is valid JSON.
    form = f"""<form method=post enctype=text/plain action="{site.url}/v1/profiles/crops/feeds">
        <input name='{{"name": "' value='"}}'><button>Post</button></form>"""
    with FeedServer() as other:
        page.goto(other.serve("/", form.encode(), Content_Type="text/html"))
        page.evaluate(FORGED_VOTE, [f"{site.url}/v1/feedback", vote])
        page.evaluate(FORGED_VOTE, [f"{site.url}/v1/sign-in", ""])
        with page.expect_response("**/feeds") as posted:
            page.get_by_role("button").click()
        assert signed_in[0]["value"] in posted.value.request.header_value("cookie"), (
            "SameSite lets it through"
        )
        assert posted.value.status == 401
    page.goto(f"{site.url}/#key={site.api.key}")
    expect(page.get_by_text("Your link has filled in the key.")).to_be_visible()
    assert page.context.cookies() == signed_in
    assert reader.get("/profiles/crops/labels")["items"] == []
    assert reader.get("/profiles/crops/feeds")["items"] == []
