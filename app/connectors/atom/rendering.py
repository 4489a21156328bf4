"""A profile's latest matches as an Atom feed (RFC 4287)."""

import uuid
from html import escape
from itertools import islice
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from sqlalchemy import Connection

from app.connectors.atom import links, votes
from app.connectors.atom.links import Grant
from app.connectors.files.xml_text import serialised
from app.domain.articles import Article, as_html, link
from app.domain.documents import headline
from app.domain.plurals import counted
from app.domain.queries import NO_FILTER
from app.domain.values import moment
from app.services import matches
from app.services.entries import Listed
from app.storage import documents
from app.storage.database import Database
from app.storage.match_reader import MatchReader

MAX_TEXT_LENGTH = 20_000
MAX_HTML_LENGTH = 200_000


class _Entry(NamedTuple):
    first: str
    """The id of the first of its near copies, so that a reader takes a later one for an update."""
    article: Article
    score: float
    copies: int


def _urn(grant: Grant, document: str = "") -> str:
    """The same under every token, so that a reader given a new link shows nothing twice."""
    profile = grant.profile
    return uuid.uuid5(uuid.NAMESPACE_URL, f"tamiz/{profile.number}/{profile.created_at}/{document}").urn


def _body(article: Article) -> str:
    if article.html and len(article.html) <= MAX_HTML_LENGTH:
        return article.html
    return as_html(article.text[:MAX_TEXT_LENGTH] + "…" * (len(article.text) > MAX_TEXT_LENGTH))


def _content(grant: Grant, entry: _Entry, base_url: str) -> str:
    document, copies = entry.article, entry.copies
    notes = [f"Score {entry.score:.2f}"]
    if copies:
        notes.append(counted(copies, "near copy", "near copies"))
    if grant.feed.votes:
        like, dislike = (escape(votes.link(base_url, grant.feed, document.id, v)) for v in votes.OFFERED)
        notes += [f'<a href="{like}">👍 More like this</a>', f'<a href="{dislike}">👎 Less like this</a>']
    return f"{_body(document)}<p>{' · '.join(notes)}</p>"


def _add_entry(feed: Element, grant: Grant, entry: _Entry, base_url: str) -> None:
    document, element = entry.article, SubElement(feed, "entry")
    SubElement(element, "id").text = _urn(grant, entry.first)
    SubElement(element, "title", type="text").text = headline(document.title, document.text)
    SubElement(element, "updated").text = document.arrived_at.isoformat(timespec="seconds")
    if document.published:
        SubElement(element, "published").text = document.published.isoformat(timespec="seconds")
    if author := document.author or document.source:
        SubElement(SubElement(element, "author"), "name").text = author
    if document.source:
        SubElement(SubElement(element, "source"), "title").text = document.source
    for enclosure in document.enclosures:
        SubElement(
            element,
            "link",
            {"type": enclosure.type} if enclosure.type else {},
            rel="enclosure",
            href=enclosure.url,
        )
    if url := link("", document.url or ""):
        SubElement(element, "link", rel="alternate", href=url)
    SubElement(element, "content", type="html").text = _content(grant, entry, base_url)


def _entries(connection: Connection, grant: Grant, limit: int) -> list[_Entry]:
    """The latest matches, and after them the feed's backlog."""
    profile = grant.profile
    found = MatchReader(connection, profile.born_after).of_profiles([profile.number], newest_first=True)
    firsts = [
        item for _, item in islice(matches.listed(connection, profile, found, limit, True, NO_FILTER), limit)
    ]
    stored = documents.by_number(connection, [number for number, _ in grant.feed.backlog])
    firsts += [
        Listed(stored[n], score, [])
        for n, score in grant.feed.backlog
        if n in stored and not stored[n].retired
    ]
    return [
        _Entry(first.document.id, Article.of(shown.document), shown.score, len(shown.copies))
        for first, shown in zip(
            firsts, matches.with_newest_shown(connection, profile.stream, firsts[:limit]), strict=False
        )
    ]


def render(database: Database, id: str, token: str, limit: int, base_url: str) -> bytes:
    with database.read() as connection:
        grant = links.to_read(connection, id, token)
        entries = _entries(connection, grant, limit)
    updated = max((entry.article.arrived_at for entry in entries), default=moment(grant.profile.created_at))
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    SubElement(feed, "id").text = _urn(grant)
    SubElement(feed, "title", type="text").text = f"{grant.profile.id} · Tamiz"
    SubElement(feed, "updated").text = updated.isoformat(timespec="seconds")
    SubElement(SubElement(feed, "author"), "name").text = "Tamiz"
    SubElement(feed, "link", rel="self", href=links.feed_url(base_url, id, token))
    SubElement(feed, "link", rel="alternate", href=f"{base_url}/")
    for entry in entries:
        _add_entry(feed, grant, entry, base_url)
    return serialised(feed)
