import pytest

from app.encoder.cache import encoders
from tests.encoder import tiny


@pytest.fixture(autouse=True)
def _new_process():
    """A process keeps its encoder, and each test stands for a new one."""
    encoders.__init__()


@pytest.fixture
def model(tmp_path, monkeypatch):
    """The folder of a tiny model, on a machine whose cache is empty."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tiny.write(tmp_path / "model")
