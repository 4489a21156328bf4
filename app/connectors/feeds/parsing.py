"""A fetched feed, as documents."""

from collections import Counter
from typing import NamedTuple, Self

from app.connectors.feeds import entries, json_feed, xml_feed
from app.connectors.feeds.dates import DateReader
from app.connectors.feeds.decoding import decoded
from app.connectors.feeds.items import Channel, Item
from app.connectors.outbound.client import Fetched
from app.domain.documents import NewDocument
from app.domain.sources import MAX_NAME_LENGTH

ACCEPT = (
    "application/atom+xml, application/rss+xml, application/feed+json;q=0.9, application/xml;q=0.9, "
    "text/xml;q=0.9, */*;q=0.5"
)


class FeedEntry(NamedTuple):
    item: Item
    position: int
    """Its place in the feed, from the top."""
    document: NewDocument
    """Without its date, and under the id that it gets unless `novelty` assigns another."""


def entry_ids(source_id: str, items: list[Item]) -> list[str]:
    """Some feeds give no ids, or one id to several entries."""
    uses = Counter(item.guid for item in items)

    def key(item: Item) -> str:
        is_own = item.guid and uses[item.guid] == 1
        return item.guid if is_own else f"{item.guid or item.link} {item.title or item.body.text}"

    return [entries.document_id(entries.feed_scope(source_id), key(item)) for item in items]


class Feed:
    """An RSS, Atom or JSON feed."""

    def __init__(self, fetched: Fetched, channel: Channel) -> None:
        self.fetched, self._items, self.is_cut_short = fetched, channel.items, channel.is_cut_short
        self.title = entries.storable(" ".join(channel.title.split()), MAX_NAME_LENGTH)
        dates = (date for item in channel.items for date in (item.published, item.updated))
        self._dates = DateReader(dates, channel.language)

    @classmethod
    def read(cls, fetched: Fetched) -> Self | None:
        """None if it is no feed."""
        text = decoded(fetched.body, fetched.content_type)
        channel = json_feed.read(text) or xml_feed.read(text)
        return cls(fetched, channel) if channel else None

    def entries(self, source_id: str, source_name: str) -> list[FeedEntry]:
        """Those that have words, last first, since feeds usually list the oldest last."""
        found, base = [], self.fetched.base
        for position, (item, id) in enumerate(
            zip(self._items, entry_ids(source_id, self._items), strict=True)
        ):
            document = entries.document(
                id=id,
                source=source_name,
                title=item.title,
                body=item.body,
                url=entries.link(base, item.link),
                published=None,
                author=item.author,
                tags=item.tags,
                enclosures=item.enclosures,
            )
            if document:
                found.append(FeedEntry(item, position, document))
        return found[::-1]

    def dated(self, entry: FeedEntry) -> NewDocument:
        """The document with its date. Unusual dates are slow to parse, so call this only to ingest it."""
        moments = (
            entries.plausible(self._dates.read(text)) for text in (entry.item.published, entry.item.updated)
        )
        return entry.document.model_copy(update={"published": next(filter(None, moments), None)})
