"""The local data folder, and what a running service leaves there for the command line."""

import os
from pathlib import Path

DEFAULT_PORT = 8000
ADMIN_KEY_FILE = "admin.key"
SECRET_KEY_FILE = "secret.key"
URL_FILE = "url"


def data_dir() -> Path:
    default = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "tamiz"
    return Path(os.environ.get("TAMIZ_DATA_DIR") or default)


def cache_dir() -> Path:
    """Shared by every installation on the machine. All that is in it can be fetched again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tamiz"


def _read(name: str) -> str | None:
    path = data_dir() / name
    return path.read_text().strip() if path.is_file() else None


def local_url() -> str:
    """Where the service of this data folder last listened."""
    return _read(URL_FILE) or f"http://127.0.0.1:{DEFAULT_PORT}"


def local_key() -> str | None:
    """The admin key of this data folder's service."""
    return os.environ.get("TAMIZ_ADMIN_KEY") or _read(ADMIN_KEY_FILE)
