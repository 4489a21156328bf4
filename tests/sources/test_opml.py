import pytest

from app.connectors.feeds import opml
from app.domain.errors import Invalid

FILE = """<?xml version="1.0" encoding="UTF-8"?>
<opml version="2.0"><head><title/></head><body>
<outline text="Economía y política">
  <outline type="rss" text="El País: economía, energía y más" xmlUrl="http://127.0.0.1/a?x=1&amp;region=es"/>
</outline>
<outline title="AT&amp;T" text="other" xmlUrl="http://127.0.0.1/b"/>
<outline type="link" text="A bookmark" url="http://127.0.0.1/c"/>
</body></opml>"""
FEEDS = [
    ("El País: economía, energía y más", "http://127.0.0.1/a?x=1&region=es"),
    ("AT&T", "http://127.0.0.1/b"),
]


@pytest.mark.parametrize(
    "content",
    [
        *(FILE.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "windows-1252")),
        FILE.replace("&amp;", "&").encode(),
        FILE.replace("xmlUrl", "xmlurl").replace("í", "&iacute;").encode(),
        f"\n\n{FILE}".replace("\n", "\r\n").encode(),
        FILE.encode().replace(b"A bookmark", b"A \xff"),
        opml.write(FEEDS),
    ],
    ids=range(9),
)
def test_files_as_readers_save_them_give_the_same_feeds(content):
    assert [(outline.name, outline.url) for outline in opml.read(content)] == FEEDS


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("ISO-8859-15", "€ y œ"), ("ISO-8859-2", "Łódź"), ("KOI8-R", "Мир"), ("Shift_JIS", "経済")],
)
def test_the_declared_encoding_is_heeded(encoding, name):
    content = f'<?xml version="1.0" encoding="{encoding}"?><opml><outline text="{name}" xmlUrl="u"/></opml>'
    assert opml.read(content.encode(encoding)) == [(1, name, "u")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not XML"),
        (FILE[:-20].encode(), "at line 7"),
        (b"<rss/>", "no outline"),
        (b"\x89\0\xff", "not XML"),
        (b'<?xml version="1.0" encoding="undefined"?><opml a="\xff"/>', "no outline"),
    ],
)
def test_other_files_are_refused_with_the_cause(content, message):
    with pytest.raises(Invalid, match=message):
        opml.read(content)


def test_an_import_accounts_for_every_feed_and_can_be_repeated(api):
    bad = '<outline xmlUrl="http://127.0.0.2/"/>\n<outline type="rss" text="No URL"/>\n'
    content = FILE.replace("</body>", f'{bad}<outline xmlUrl="http://127.0.0.1/b"/></body>').encode()
    first = api.call("POST", "/sources/opml", content)
    assert (first["added"], first["known"]) == (2, 1)
    assert [refused["line"] for refused in first["refused"]] == [8, 9]
    assert "TAMIZ_ALLOWED_NETWORKS" in first["refused"][0]["detail"]
    assert api.call("POST", "/sources/opml", content) == first | {"added": 0, "known": 3}
    exported = opml.read(api.request("GET", "/sources/opml").content)
    assert [(outline.name, outline.url) for outline in exported] == FEEDS
