"""Entries that Miniflux posts to its webhook."""

import hmac
from collections import Counter
from itertools import batched
from typing import Annotated

from pydantic import AwareDatetime, BaseModel

from app.connectors.feeds import entries, markup, save_labels
from app.connectors.feeds.items import Enclosure
from app.connectors.outbound.attempts import succeeded
from app.domain.documents import NewDocument
from app.domain.errors import Conflict, Problem, Unauthorized
from app.domain.json_size import check_json_size
from app.domain.sources import MinifluxResult, Source
from app.domain.validation import OR_PROBLEM, parsed
from app.services.ingest import Ingestor
from app.storage.database import Database
from app.storage.sources import count_documents, sources

SIGNATURE_HEADER = "X-Miniflux-Signature"
_BATCH_SIZE = 1000


class _Category(BaseModel):
    title: str = ""


class _Feed(BaseModel):
    title: str = ""
    category: _Category | None = None


class _Enclosure(BaseModel):
    url: str = ""
    mime_type: str = ""


class _Entry(BaseModel):
    id: int
    hash: str = ""
    title: str = ""
    url: str = ""
    content: str = ""
    author: str = ""
    tags: list[str] | None = None
    enclosures: list[_Enclosure] | None = None
    published_at: AwareDatetime | None = None
    feed: _Feed | None = None


class _Event(BaseModel):
    """`new_entries` has a feed and entries. `save_entry` has one entry, with its feed inside."""

    event_type: str
    feed: _Feed | None = None
    entries: list[Annotated[_Entry, OR_PROBLEM]] | None = None
    entry: _Entry | None = None


def _refusal() -> Unauthorized:
    remedy = "Give the secret that Miniflux shows to POST /v1/sources/miniflux."
    return Unauthorized(f"The signature fits no known secret. {remedy}", field=SIGNATURE_HEADER)


def senders(database: Database) -> list[Source]:
    """Those who may post. Where there are none, a body is refused unread."""
    with database.read() as connection:
        if found := [source for source in sources.where(connection, kind="miniflux") if not source.is_locked]:
            return found
    raise _refusal()


def _document(source: Source, entry: _Entry | Problem, feed: _Feed | None) -> NewDocument | None:
    if isinstance(entry, Problem):
        return None
    feed = entry.feed or feed or _Feed()
    return entries.document(
        # Two installations may give one number to different entries, but not one hash too.
        id=entries.document_id("miniflux", f"{entry.id} {entry.hash}"),
        source=entries.as_source_name(feed.title) or source.name or "",
        title=entry.title,
        body=markup.of_html(entry.content),
        url=entries.link("", entry.url),
        published=entry.published_at,
        author=entry.author,
        tags=entry.tags or [],
        enclosures=[Enclosure(each.url, each.mime_type) for each in entry.enclosures or []],
        category=feed.category.title if feed.category else "",
    )


def _signers(candidates: list[Source], body: bytes, signature: str) -> list[Source]:
    """One Miniflux may feed several streams."""

    def has_signed(source: Source) -> bool:
        expected = hmac.new((source.secret or "").encode(), body, "sha256").hexdigest()
        return hmac.compare_digest(expected.encode(), signature.encode())

    if not (signers := list(filter(has_signed, candidates))):
        raise _refusal()
    if active := [source for source in signers if not source.paused]:
        return active
    raise Conflict(f"The source {signers[0].id} is paused. Set its `paused` to false.", field="paused")


def _ingest_event(database: Database, ingestor: Ingestor, source: Source, event: _Event) -> Counter[str]:
    posted = [event.entry] if event.entry else event.entries or []
    documents = [document for entry in posted if (document := _document(source, entry, event.feed))]
    counts: Counter[str] = Counter(skipped=len(posted) - len(documents))
    for batch in batched(documents, _BATCH_SIZE):
        counts.update(outcome.status for outcome in ingestor.ingest(source.stream, batch).outcomes)
    values = succeeded()
    if event.event_type == "save_entry" and source.label_profile is not None and documents:
        counts["labelled"] += save_labels.give(database, source, str(documents[0].id))
        values["warning"] = None if counts["labelled"] else save_labels.LOST
    with database.write(source.stream) as connection:
        sources.change(connection, source.id, **values)
        count_documents(connection, source.id, counts["new"])
    return counts


def receive(
    database: Database, ingestor: Ingestor, candidates: list[Source], body: bytes, signature: str
) -> MinifluxResult:
    signers = _signers(candidates, body, signature)
    check_json_size(body)
    event = parsed(_Event, body)
    counts = sum((_ingest_event(database, ingestor, source, event) for source in signers), Counter[str]())
    return MinifluxResult(**{name: counts[name] for name in MinifluxResult.model_fields})
