import json

import pytest
from typer.testing import CliRunner

from app.cli.main import app
from tests.feed_server import LOOPBACK
from tests.services import ADMIN_KEY, Service


@pytest.fixture(scope="session")
def shared_service(tmp_path_factory):
    """One service for all commands' tests, which keep apart by users and by ids."""
    with Service(tmp_path_factory.mktemp("cli"), allowed_networks=LOOPBACK) as running:
        yield running


class Shell:
    def __init__(self, url, key):
        self.environment = {"TAMIZ_URL": url, "TAMIZ_KEY": key}

    def __call__(self, *arguments, exits=0, input=None):
        result = CliRunner().invoke(
            app, list(map(str, arguments)), input=input, env=self.environment, catch_exceptions=False
        )
        assert result.exit_code == exits, result.output
        return result

    def lines(self, *arguments, **options):
        return [json.loads(line) for line in self(*arguments, "--json", **options).stdout.splitlines()]

    def json(self, *arguments, **options):
        (only,) = self.lines(*arguments, **options)
        return only


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """Makes a `tamiz` command for a URL and a key, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TAMIZ_DATA_DIR", str(tmp_path / "data"))
    return Shell


@pytest.fixture
def admin(shell, shared_service):
    return shell(shared_service.url, ADMIN_KEY)


@pytest.fixture
def own_api(shared_service, tmp_path):
    """The API with the key of a user who belongs to this test alone."""
    return shared_service.api.with_key("user", "ingest", user=tmp_path.name)


@pytest.fixture
def tamiz(shell, shared_service, own_api):
    return shell(shared_service.url, own_api.key)
