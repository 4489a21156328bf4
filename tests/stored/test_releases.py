"""What each release stored opens whole: on SQLite and on Postgres."""

import hashlib
import json
import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

import migrations
from app.connectors.webhooks import sending
from app.storage.database import Database
from tests import news
from tests.feed_server import LOOPBACK
from tests.search.indexing import found, index_all
from tests.services import DATABASES, SECRET_KEY
from tests.stored.record import MODELS, contents

HERE = Path(__file__).parent


def as_far_as(reply, expected):
    """A later release's replies may carry more fields."""
    if isinstance(expected, dict):
        return {name: as_far_as(reply[name], value) for name, value in expected.items()}
    if isinstance(expected, list):
        return [as_far_as(*pair) for pair in zip(reply, expected, strict=True)]
    return reply


def best_probes(scores):
    """For each profile, the two probes that score highest. Two are on each topic."""
    return {name: set(np.argsort(some)[-2:].tolist()) for name, some in scores.items()}


def delivered_to(api, topic, number):
    return {match["profile"] for match in api.post(news.story(topic, number))[0]["matches"]}


def _add_connectors(file, hook_url):
    """An Atom feed, a webhook and a source, as both releases stored them."""
    remote = {"id": "old", "created_at": 0, "leased_until": 0, "paused": 0, "failures": 0}
    with closing(sqlite3.connect(file)) as connection, connection:
        [(profile,)] = connection.execute("SELECT number FROM profiles WHERE id = 'adaptive'")
        digest = hashlib.sha256(b"old-token").hexdigest()
        for table, row in {
            "atom_feeds": {
                "id": "old",
                "profile": profile,
                "digest": digest,
                "name": "",
                "votes": 1,
                "created_at": 0,
            },
            "webhooks": remote
            | {"url": hook_url, "profile": profile, "secret": "whsec_b2xk", "cursor": 80, "delivered": 0},
            "sources": remote
            | {
                "url": "http://127.0.0.1:9/old",
                "kind": "feed",
                "every_minutes": 30,
                "documents": 0,
                "validators": "{}",
                "seen": b"",
            },
        }.items():
            connection.execute(
                f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
                [*row.values()],
            )


def _copy_to_postgres(file, url):
    """In the release's own format, so that the migrations meet data on Postgres too."""
    with (
        closing(sqlite3.connect(file)) as source,
        closing(Database(url, SECRET_KEY)) as target,
        target.write() as connection,
    ):
        [(revision,)] = source.execute("SELECT version_num FROM alembic_version")
        setup = Config(attributes={"connection": connection})
        setup.set_main_option("script_location", str(Path(migrations.__file__).parent))
        connection.exec_driver_sql("SELECT 1")
        command.upgrade(setup, revision)
        connection.exec_driver_sql("DELETE FROM installation")
        (schema := sa.MetaData()).reflect(connection)
        for table in (table for table in schema.sorted_tables if table.name != "alembic_version"):
            columns = ", ".join(f'"{column.name}"' for column in table.columns)
            with connection.connection.cursor().copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
                for row in source.execute(f"SELECT {columns} FROM {table.name}"):
                    copy.write_row(row)


@pytest.fixture(params=DATABASES)
def database_url(request):
    """On Postgres, a database with no tables."""
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else None


@pytest.mark.parametrize("release", ["0.1.0", "0002"])
def test_a_released_database_opens_whole(release, tmp_path, database_url, open_api, server):
    (tmp_path / "tamiz.db").write_bytes(lzma.decompress((HERE / f"{release}.db.xz").read_bytes()))
    expected = json.loads(lzma.decompress((HERE / f"{release}.json.xz").read_bytes()))
    _add_connectors(tmp_path / "tamiz.db", server.serve("/hook"))
    if database_url:
        _copy_to_postgres(tmp_path / "tamiz.db", database_url)
    api = open_api(allowed_networks=LOOPBACK)
    kept, scores = contents(api, expected["probes"])
    assert as_far_as(kept, expected["contents"]) == expected["contents"]
    # Terms have changed since, so jobs rebuild the space and train the versions again. Filtering goes on.
    assert sorted(job["kind"] for job in api.get("/jobs", state="active")["items"]) == [
        "pheromone",
        "rbf",
        "reindex",
    ]
    assert best_probes(scores) == best_probes(expected["scores"])
    assert delivered_to(api, "rates", 200) == {"adaptive", "centroid", "rbf", "pheromone"}
    api.settle()
    assert not api.get("/jobs", state="failed")["items"]
    assert delivered_to(api, "rates", 201) == {"adaptive", "centroid", "rbf", "pheromone"}
    assert delivered_to(api, "film", 201) == set()
    assert [api.stats(name)["serving"] for name in MODELS] == list(MODELS)
    scores = contents(api, expected["probes"])[1]
    assert best_probes(scores) == best_probes(expected["scores"])
    for relevant in True, None:
        api.label("adaptive", {news.story("rates", 99)["id"]: relevant})
    assert contents(api, expected["probes"])[1]["default/adaptive"] == pytest.approx(
        scores["default/adaptive"]
    )
    assert api.get("/terms/wheat")["frequency"] > 0
    api.run_job("reindex")
    for _ in range(2):
        assert found(api, "央行 source:wire tags:a") == ["rates-99"]
        index_all(api)
    about_silos = {"document": found(api, "silo")[0], "user": "research"}
    assert api.call("POST", "/profiles/wheat/reasons", about_silos)["rule"] == "never: silo"

    assert "rates" in api.http.get("/atom/old?token=old-token").text
    assert api.get("/sources")["items"][0]["url"] == "http://127.0.0.1:9/old"
    sending.send(api.database, api.settings)
    sent = [json.loads(request.body)["data"]["document"]["id"] for request in server.requests]
    assert sent == api.matched("adaptive", after="80")
