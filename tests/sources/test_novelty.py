import httpx
import pytest
import xxhash

from app.connectors.feeds import novelty
from app.connectors.feeds.fingerprints import pack, unpack
from app.connectors.feeds.parsing import Feed
from app.connectors.outbound.client import Fetched
from app.storage.sources import history, sources
from tests.feed_server import rss
from tests.sources.feeds import add, poll, stored

FERRY = {
    "title": "Ferry strike ends",
    "text": "Crews go back to work on Monday.",
    "url": "https://n.example/1",
}
BOOKS = {"title": "Library opens late", "text": "Readers may stay until ten.", "url": "https://n.example/2"}
EDITED = FERRY | {"title": "Sailings resume after deal"}
NOTICE = {"title": "Service notice", "url": "https://n.example/status"}
SLOW, DOWN = NOTICE | {"text": "Storage is slow in the south."}, NOTICE | {"text": "Mail is down."}


def on(day, item, id=None):
    return item | {"date": f"2024-03-0{day}T00:00:00Z"} | ({"id": id} if id else {})


def changes_of(*polls):
    """For each poll, a letter for each new document, and its capital for each revision."""
    packed, letters, found = b"", {}, []
    for items in polls:
        feed, past = (
            Feed.read(Fetched(httpx.URL("https://n.example"), httpx.Headers(), rss(items))),
            unpack(packed),
        )
        changes, current = novelty.find_changes(feed.entries("s", "News"), past)
        packed = pack(novelty.to_remember(current + [change.fingerprint for change in changes], past))
        found.append("")
        for id in (change.entry.document.id for change in changes):
            found[-1] += (
                letters[id].upper() if id in letters else letters.setdefault(id, chr(97 + len(letters)))
            )
    return found


CASES = {
    "one title and link with other texts": ([[SLOW, DOWN], [SLOW, DOWN]], ["ab", ""]),
    "the same, one after another": ([[SLOW], [DOWN, SLOW], [NOTICE | {"text": "Billing fails."}]], [*"abc"]),
    "a notice in another's place": ([[on(1, SLOW)], [on(2, DOWN)]], [*"ab"]),
    "a notice that recurs": (
        [[on(2, DOWN, "2"), on(1, SLOW, "1")], [on(3, SLOW, "3"), on(2, DOWN, "2")]],
        ["ab", "c"],
    ),
    "a GUID that comes to be shared": (
        [[FERRY | {"id": "x"}], [BOOKS | {"id": "x"}, FERRY | {"id": "x"}], [BOOKS | {"id": "x"}]],
        ["a", "b", ""],
    ),
    "a GUID that passes to another story": ([[on(1, FERRY, "x")], [on(1, BOOKS, "x")]], [*"ab"]),
    "GUIDs that are positions": ([[on(1, FERRY, "1")], [on(2, BOOKS, "1"), on(1, FERRY, "2")]], [*"ab"]),
    "a GUID and a date that always change": (
        [[on(day, FERRY, str(day))] for day in (1, 2, 3)],
        ["a", "", ""],
    ),
    "an edited headline without a GUID": ([[FERRY, BOOKS], [EDITED, BOOKS], [FERRY, BOOKS]], ["ab", "B", ""]),
    "an edited headline and link": ([[on(1, FERRY, "x")], [on(2, EDITED | {"url": "/new"}, "x")]], [*"aA"]),
    "other stories under the site's link": ([[FERRY], [BOOKS | {"url": FERRY["url"]}]], [*"ab"]),
    "a link with changing tracking": ([[FERRY | {"url": f"/1?utm_id={n}"}] for n in (1, 2)], ["a", ""]),
    "an entry listed twice": ([[FERRY, FERRY]], ["a"]),
    "a text that comes later": ([[on(1, FERRY | {"text": ""}, "x")], [on(1, FERRY, "x")]], [*"aA"]),
}


@pytest.mark.parametrize(("polls", "expected"), CASES.values(), ids=CASES)
def test_entries_are_told_apart(polls, expected):
    assert changes_of(*polls) == expected


def test_only_real_changes_are_revisions():
    versions = [
        ("Rates", "3 comments", 1, "a"),
        ("Rates", "4 comments", 1, ""),
        ("Rates", "3 comments", 2, ""),
        ("Rates", "Corrected", 3, "A"),
        ("Rates fall", "Corrected", 3, "A"),
        ("Rates", "3 comments", 1, ""),
    ]
    polls = ([on(day, {"title": title, "text": text}, "1")] for title, text, day, _ in versions)
    assert changes_of(*polls) == [version[-1] for version in versions]


def test_entries_that_version_0_1_ingested_are_not_ingested_again(api, server):
    api.profile("ferries", examples=[FERRY["text"]])
    lattice = {"id": "n", "title": "Lattices", "text": "For $n<k$ there is one cover."}
    prices = {"title": "AT&T raises prices", "text": "Bills go up.", "url": "https://n.example/?a=1&copy=2"}
    listed = [FERRY | {"id": "x"}, BOOKS, lattice, prices, SLOW, DOWN]
    id = add(api, f"{server.url}/feed")
    # Each entry's key, its title and text as they were read, and whether its document is still stored.
    before = [
        ("x", FERRY["title"], FERRY["text"], True),
        (f"{BOOKS['url']} {BOOKS['title']}", BOOKS["title"], BOOKS["text"], False),
        ("n", "Lattices", "For $n", True),
        ("https://n.example/?a=1©=2 AT&T; raises prices", "AT&T; raises prices", "Bills go up.", False),
        (f"{NOTICE['url']} Service notice", "Service notice", DOWN["text"], False),
        (f"{NOTICE['url']} Service notice", "Service notice", SLOW["text"], True),
    ]
    hashes = b""
    for key, title, text, is_stored in before:
        document = {"id": f"feed:{id}:{xxhash.xxh3_64_hexdigest(key.encode())}", "title": title, "text": text}
        for version in f"text {text}", "date ":
            hashes += xxhash.xxh3_64_digest(f"{document['id']} {title}\n{version}".encode())
        if is_stored:
            api.post(document)
    with api.database.write() as connection:
        sources.change(connection, id, seen=hashes)
    matched = api.matched("ferries")

    def serve(*items):
        server.serve("/feed", rss(items).replace(b"&amp;", b"&"))
        return poll(api, id)["documents"]

    assert serve() == serve(*listed) == serve(*listed) == 0
    expected = {item["title"]: item["text"] for item in (FERRY, lattice, SLOW)}
    assert stored(api, id) == expected
    assert serve(EDITED | {"id": "x"}, *listed[1:], {"title": "Pond opens"}) == 1
    assert stored(api, id).keys() == {EDITED["title"], "Lattices", "Service notice", "Pond opens"}
    assert api.matched("ferries") == matched != []
    with api.database.read() as connection:
        assert history(connection, id)[1] == b""


def test_a_feed_with_changing_guids_that_is_added_again_brings_nothing_twice(api, server):
    for guid in "12":
        poll(api, id := add(api, server.publish("/feed", [FERRY | {"id": guid}])))
        api.call("DELETE", f"/sources/{id}")
    assert api.get("/stats")["arrivals"] == 1
