import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest
import sqlalchemy as sa
from typer.testing import CliRunner

from app.cli.main import app
from app.storage.database import Database
from app.storage.tables import metadata
from tests import news
from tests.imports.files import ABSTRACT, paper, send, undo
from tests.services import SECRET_KEY, Service, free_port, on_sqlite, wait_until


@pytest.fixture
def tamiz(tmp_path):
    def run(*arguments, exits=0, input=None, **environment):
        environment = {"TAMIZ_DATA_DIR": str(tmp_path)} | environment
        result = CliRunner().invoke(
            app, list(map(str, arguments)), input, environment, catch_exceptions=False
        )
        assert result.exit_code == exits, result.output
        return result.output

    return run


def teach(api):
    api.profile("wheat", description="wheat harvest")
    api.post(*news.stream(10))
    api.label("wheat", news.verdicts("wheat", news.stream(3)))
    api.run_job("reindex")
    return api.scores("wheat", *news.PROBES)


def query(file, statement):
    with closing(sqlite3.connect(file)) as connection, connection:
        return connection.execute(statement).fetchall()


def documents_served(api):
    with suppress(httpx.TransportError):
        return api.request("GET", "/stats").json().get("documents")


def test_a_running_service_goes_back_to_a_backup_and_what_it_replaced_is_kept(tmp_path, tamiz):
    backup = tmp_path / "backup.db"
    with Service(tmp_path) as service:
        api = service.api
        scores = teach(api)
        tamiz("backup", backup)
        api.post(*news.stream(2, start=10))
        api.label("wheat", news.verdicts("film", news.stream(5)))
        api.profile("later", description="rocket")
        assert api.scores("wheat", *news.PROBES) != pytest.approx(scores, abs=1e-3)

        assert "is using" in tamiz("move", f"postgresql://127.0.0.1:{free_port()}/unused", exits=1)
        tamiz("restore", backup, input="n\n", exits=1)
        assert documents_served(api) == 72
        tamiz("restore", backup, "--yes")
        assert wait_until(lambda: documents_served(api)) == 60
        assert api.scores("wheat", *news.PROBES) == pytest.approx(scores, abs=1e-3)
        assert [profile["id"] for profile in api.get("/profiles")["items"]] == ["wheat"]
        api.run_job("reindex")
    [kept] = tmp_path.glob("tamiz-before-restore-*.db")
    assert query(kept, "SELECT count(*) FROM documents") == [(72,)]


@on_sqlite
def test_a_backup_among_writes_is_one_moment_private_and_never_overwritten(api, tmp_path, tamiz):
    api.post(*news.stream(1))
    backup = tmp_path / "backup.db"
    with ThreadPoolExecutor(1) as writer:
        writes = writer.map(lambda start: api.post(*news.stream(1, start)), range(1, 40))
        tamiz("backup", backup)
        list(writes)
    [(counted, stored)] = query(backup, "SELECT documents, (SELECT count(*) FROM documents) FROM streams")
    assert counted == stored >= 6
    assert backup.stat().st_mode & 0o077 == 0
    assert "exists already" in tamiz("backup", backup, exits=2)


@on_sqlite
def test_a_bad_backup_replaces_nothing(api, tmp_path, tamiz):
    api.post(*news.stream(20))
    cut, later, foreign, text = (tmp_path / name for name in ("cut", "later", "foreign", "text"))
    tamiz("backup", later)
    cut.write_bytes(later.read_bytes()[:-8192])
    query(later, "UPDATE alembic_version SET version_num = 'future'")
    query(foreign, "CREATE TABLE other (id)")
    text.write_text("not a database")
    for file, words in (
        (cut, "malformed"),
        (later, "later release"),
        (foreign, "not a Tamiz"),
        (text, "Cannot"),
    ):
        assert words in tamiz("restore", file, "--yes", exits=1)
    assert not list(tmp_path.glob("*before-restore*"))
    assert query(tmp_path / "tamiz.db", "SELECT count(*) FROM documents") == [(120,)]


@on_sqlite
def test_a_backup_is_restored_in_a_new_folder_or_over_a_ruined_database(api, tmp_path, tamiz):
    api.post(*news.stream(1))
    tamiz("backup", tmp_path / "backup.db")
    database = tmp_path / "new" / "tamiz.db"
    for _ in range(2):
        tamiz("restore", tmp_path / "backup.db", input="y\n", TAMIZ_DATA_DIR=str(database.parent))
        assert query(database, "SELECT count(*) FROM documents") == [(6,)]
        database.write_text("ruined")


def test_backup_names_the_remedy_without_a_sqlite_database(tmp_path, tamiz):
    assert "TAMIZ_DATA_DIR" in tamiz("backup", tmp_path / "b", exits=4)
    assert "pg_dump" in tamiz(
        "backup", tmp_path / "b", exits=2, TAMIZ_DATABASE_URL="postgresql://127.0.0.1/x"
    )


def every_row(url):
    with closing(Database(url, SECRET_KEY)) as database, database.read() as connection:
        return {t.name: sorted(map(repr, connection.execute(sa.select(t)))) for t in metadata.sorted_tables}


@on_sqlite
def test_a_move_to_postgres_keeps_every_row_and_score(postgres_url, api, open_api, tmp_path, tamiz):
    api.post({"text": "tab\there \\N 央行\r\n", "metadata": {"a": [None, "\\"]}, "published": "2020-01-02"})
    send(api, "first.csv", paper(DOI="10.5555/moss"))
    merge = send(
        api, "later.csv", paper(Abstract=ABSTRACT, Included="yes"), profile="moss", make_profile=True
    )
    scores = teach(api)
    tamiz("move", postgres_url)
    assert every_row(postgres_url) == every_row(f"sqlite:///{tmp_path / 'tamiz.db'}")
    assert "empty" in tamiz("move", postgres_url, exits=1)

    (tmp_path / "moved").mkdir()
    moved = open_api(data_dir=tmp_path / "moved", database_url=postgres_url)
    assert moved.scores("wheat", *news.PROBES) == pytest.approx(scores, abs=1e-3)
    assert moved.post(news.story("wheat", 99))[0]["matches"]
    assert undo(moved, merge).items() >= {"restored": 1, "labels": 1}.items()
