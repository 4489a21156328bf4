"""JSON from feeds, NATS and files is counted before it is parsed, as a request's body is."""

import time

import httpx
import pytest

from app.connectors.feeds.parsing import Feed
from app.connectors.files import uploads
from app.connectors.nats import batches
from app.connectors.nats.subjects import Subjects
from app.connectors.outbound.client import Fetched, RemoteError
from app.domain.json_size import MAX_ITEMS
from app.services.ingest import Ingestor
from tests.files.reading import noted
from tests.services import on_sqlite

TOO_MANY = f"[{'{},' * MAX_ITEMS}{{}}]"
METADATA = f'{{"numbers": {[0] * 60}}}'


def take(api, *bodies):
    received = [batches.Received(body.encode(), n, time.time(), False) for n, body in enumerate(bodies)]
    return batches.Batches(api.database, api.http.app.state.ingestor, Subjects("tamiz")).take(received)


@pytest.mark.parametrize("title", ["News", "Two\nlines"])
def test_a_json_feed_with_too_many_values_is_refused(title):
    body = f'{{"version": "https://jsonfeed.org/version/1", "title": "{title}", "x": {TOO_MANY}}}'
    with pytest.raises(RemoteError, match="too many values"):
        Feed.read(Fetched(httpx.URL("https://news.example"), httpx.Headers(), body.encode()))


@on_sqlite
def test_a_nats_message_with_too_many_values_is_parked(api):
    (parked,) = take(api, f'{{"text": "a", "metadata": {{"x": {TOO_MANY}}}}}', '{"text": "b"}')
    assert "too many values" in parked.headers["Tamiz-Reason"]
    assert api.get("/stats")["documents"] == 1


@on_sqlite
@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", f'[{{"x": {TOO_MANY}}}]'.encode("utf-16")), ("a.txt", f"[\n{TOO_MANY}]".encode())],
    ids=["utf-16", "nested arrays"],
)
def test_an_upload_is_counted_whenever_it_is_read_as_json(api, name, content):
    assert "200,000 items" in api.request("POST", "/files", content, name=name).json()["detail"]


def test_a_cell_with_too_many_values_is_left_out():
    (record,), (note,) = noted(f'text,metadata\na,"{TOO_MANY}"\n')
    assert (record.document(), "too many values" in note) == ({"text": "a"}, True)


@on_sqlite
def test_documents_with_many_values_are_ingested_in_smaller_batches(api, monkeypatch):
    sizes, ingest = [], Ingestor.ingest
    monkeypatch.setattr(batches, "MAX_VALUES", 100)
    monkeypatch.setattr(
        Ingestor, "ingest", lambda self, stream, some: sizes.append(len(some)) or ingest(self, stream, some)
    )
    take(api, *(f'{{"text": "{text}", "metadata": {METADATA}}}' for text in "abc"))
    assert sizes == [2, 1]


@on_sqlite
def test_rows_with_many_values_are_imported_in_smaller_batches(api, monkeypatch):
    sizes, add = [], uploads.Importer.add
    monkeypatch.setattr(uploads, "MAX_VALUES", 100)
    monkeypatch.setattr(
        uploads.Importer, "add", lambda self, some: sizes.append(len(some)) or add(self, some)
    )
    cell = METADATA.replace('"', '""')
    table = "text,metadata\n" + "".join(f'{text},"{cell}"\n' for text in "abc")
    assert api.call("POST", "/files", table.encode(), name="a.csv")["new"] == 3
    assert sizes == [2, 1]


@on_sqlite
@pytest.mark.parametrize(
    ("name", "start"),
    [("a.json", '/* " */'), ("a.json", '// "\\\n'), ("a.jsonl", '"broken\\\n'), ("a.jsonl", '"broken\r')],
)
def test_a_stray_quote_hides_no_values_from_the_count(api, name, start):
    content = f'{start}{{"text": "a", "x": {TOO_MANY}}}'.encode()
    assert "200,000 items" in api.request("POST", "/files", content, name=name).json()["detail"]
