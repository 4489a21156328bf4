"""What a serving process does in the background, for tests of the app in this process."""

from app.runtime.search_indexer import index_batch
from app.storage import streams


def index_all(api):
    while True:
        with api.database.read() as connection:
            behind = [state for state in streams.every(connection) if state.searchable < state.last_arrival]
        if not behind:
            return
        index_batch(api.database, behind[0])


def found(api, q=None, path="/documents", **params):
    """The ids on every page of a list."""
    ids, params = [], params | ({"q": q} if q else {})
    while True:
        page = api.get(path, **params)
        documents = (item.get("document", item) for item in page["items"])
        ids += [document if isinstance(document, str) else document["id"] for document in documents]
        if not page["more"]:
            return ids
        params["after"] = page["cursor"]
