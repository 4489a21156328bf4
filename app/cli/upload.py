"""Sending documents and labels in batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import orjson

from app.cli.client import TOO_LARGE, Client, RefusedError, route
from app.cli.read_ahead import ReadAhead
from app.cli.tally import Tally
from app.connectors.files.rows import Location, Rejection, document_json


class Item(NamedTuple):
    """A document as JSON, a label, or both. A label beside a document is about that document."""

    location: Location
    document: bytes | None = None
    label: dict[str, Any] | None = None


def item(
    location: Location, document: dict[str, Any], label: dict[str, Any] | None = None
) -> Item | Rejection:
    body = document_json(location, document)
    return body if isinstance(body, Rejection) else Item(location, body, label)


def batches(items: Iterable[Item | Rejection], tally: Tally) -> Iterator[list[Item]]:
    """The items that could be read, in batches; the others are reported and counted."""
    for batch in ReadAhead(items, lambda each: len(each.document or b"") if isinstance(each, Item) else 0):
        yield list(tally.accepted(batch))


def post_items(
    post: Callable[[list[orjson.Fragment]], Any], items: Sequence[Item], tally: Tally
) -> list[tuple[Item, Any]]:
    """Each item that the service took, with its result. `post` sends a batch, and gives the reply."""
    if not items:
        return []
    try:
        results = post([orjson.Fragment(each.document or b"") for each in items])["results"]
    except RefusedError as error:
        if error.status != TOO_LARGE:
            raise
        # One huge document, or a proxy's lower limit, must not cost the whole batch.
        if half := len(items) // 2:
            return [taken for part in (items[:half], items[half:]) for taken in post_items(post, part, tally)]
        results = [{"error": {"detail": error.message}}]
    for each, result in zip(items, results, strict=True):
        if "error" in result:
            tally.reject(Rejection(each.location, result["error"]["detail"]))
    return [(each, result) for each, result in zip(items, results, strict=True) if "error" not in result]


def post_documents(
    client: Client, path: str, items: Sequence[Item], tally: Tally, **fields: Any
) -> list[tuple[Item, Any]]:
    return post_items(lambda documents: client.post(path, {"documents": documents, **fields}), items, tally)


def post_labels(client: Client, labels: Sequence[tuple[Location, dict[str, Any]]], tally: Tally) -> None:
    reply = client.post(route("feedback", "batch"), {"feedback": [label for _, label in labels]})
    for (location, label), result in zip(labels, reply["results"], strict=True):
        tally.count_label(location, bool(label["relevant"]), result.get("error", {}).get("detail"))


def upload(client: Client, items: Iterable[Item | Rejection], tally: Tally) -> None:
    """One request at a time, so that the stream and a document's revisions keep the file's order."""
    for batch in batches(items, tally):
        labels = [(each.location, each.label) for each in batch if each.label and not each.document]
        documents = [each for each in batch if each.document]
        for each, result in post_documents(client, route("documents", "batch"), documents, tally):
            tally.count(result["status"])
            if each.label:
                labels.append((each.location, each.label | {"document": result["id"]}))
        if labels:
            post_labels(client, labels, tally)
