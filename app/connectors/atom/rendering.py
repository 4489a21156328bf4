"""A profile's latest matches as an Atom feed (RFC 4287)."""

import uuid
from html import escape
from textwrap import wrap
from xml.etree.ElementTree import Element, SubElement

from app.connectors.atom import links, votes
from app.connectors.atom.links import Grant
from app.connectors.feeds.entries import link
from app.connectors.files.xml_text import serialised
from app.domain.documents import DocumentView
from app.domain.matches import Entry
from app.domain.values import moment
from app.services import matches
from app.storage.database import Database

MAX_TEXT_LENGTH = 20_000
MAX_TITLE_LENGTH = 300


def _urn(grant: Grant, document: str = "") -> str:
    """The same under every token, so that a reader given a new link shows nothing twice."""
    profile = grant.profile
    return uuid.uuid5(uuid.NAMESPACE_URL, f"tamiz/{profile.number}/{profile.created_at}/{document}").urn


def _title(document: DocumentView) -> str:
    # `shorten` keeps only whole words, and so nothing of a script without spaces.
    lines = wrap(" ".join(document.text[:MAX_TITLE_LENGTH].split()), 100)
    return document.title[:MAX_TITLE_LENGTH] or "".join(lines[:1]) + "…" * (len(lines) > 1)


def _content(grant: Grant, entry: Entry, base_url: str) -> str:
    """HTML in which all of the document's text is escaped."""
    document, copies = entry.document, len(entry.copies)
    text = document.text[:MAX_TEXT_LENGTH] + "…" * (len(document.text) > MAX_TEXT_LENGTH)
    paragraphs = [escape(part.strip()).replace("\n", "<br>") for part in text.split("\n\n") if part.strip()]
    notes = [f"Score {entry.score:.2f}"]
    if copies:
        notes.append(f"{copies} near {'copy' if copies == 1 else 'copies'}")
    if grant.feed.votes:
        like, dislike = (escape(votes.link(base_url, grant.feed, document.id, v)) for v in votes.OFFERED)
        notes += [f'<a href="{like}">👍 More like this</a>', f'<a href="{dislike}">👎 Less like this</a>']
    return "".join(f"<p>{paragraph}</p>" for paragraph in [*paragraphs, " · ".join(notes)])


def _add_entry(feed: Element, grant: Grant, entry: Entry, base_url: str) -> None:
    document, element = entry.document, SubElement(feed, "entry")
    SubElement(element, "id").text = _urn(grant, document.id)
    SubElement(element, "title", type="text").text = _title(document)
    SubElement(element, "updated").text = document.arrived_at.isoformat(timespec="seconds")
    if document.published:
        SubElement(element, "published").text = document.published.isoformat(timespec="seconds")
    if document.source:
        SubElement(SubElement(element, "author"), "name").text = document.source
    if url := link("", document.url or ""):
        SubElement(element, "link", rel="alternate", href=url)
    SubElement(element, "content", type="html").text = _content(grant, entry, base_url)


def render(database: Database, id: str, token: str, limit: int, base_url: str) -> bytes:
    with database.read() as connection:
        grant = links.to_read(connection, id, token)
    entries = matches.page(database, grant.profile, None, limit, newest_first=True, group=True).items
    updated = max((entry.document.arrived_at for entry in entries), default=moment(grant.profile.created_at))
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
