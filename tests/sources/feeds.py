"""Add and poll feeds in a test's own process."""

from app.connectors.feeds import polling
from app.domain.streams import DEFAULT_STREAM
from app.storage import documents
from app.storage.sources import latest_document_ids


def add(api, url, **fields):
    return api.call("POST", "/sources", {"url": url, **fields})["id"]


def poll(api, id=None):
    """Run a round, with one feed made due, and give that feed."""
    if id:
        api.call("POST", f"/sources/{id}/refresh")
    polling.poll(api.database, api.settings)
    return id and api.get(f"/sources/{id}")


def stored(api, id):
    """The text of a feed's documents, by title."""
    with api.database.read() as connection:
        ids = latest_document_ids(connection, DEFAULT_STREAM, f"feed:{id}:", 100)
        return {each.title: each.text for each in documents.by_id(connection, DEFAULT_STREAM, ids).values()}
