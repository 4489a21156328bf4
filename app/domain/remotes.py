"""What is said of another server that the service contacts."""

import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal

import httpx
from pydantic import AfterValidator, Field

from app.domain.values import Output, moment, moment_or_none

MAX_URL_LENGTH = 2000
LOCKED = (
    "Its address and secret were stored under another secret key. Put the old secret.key in the data folder, "
    "or in TAMIZ_SECRET_KEY, and restart. Or else remove this and add it again."
)


def web_url(text: str) -> str:
    """A URL in its normal form, or `ValueError`."""
    remedy = "give a whole http or https URL, such as https://example.org/path"
    try:
        url = httpx.URL(text.strip())
        host = url.raw_host.decode().encode("idna") and url.host
    except (httpx.InvalidURL, UnicodeError) as error:
        raise ValueError(remedy) from error
    if url.scheme not in ("http", "https") or not host or "%" in host or not 0 <= (url.port or 0) < 2**16:
        raise ValueError(remedy)
    return str(url.copy_with(fragment=None))


WebUrl = Annotated[str, Field(max_length=MAX_URL_LENGTH), AfterValidator(web_url)]


def origin(url: str) -> str:
    """A URL without the parts that may hold a credential: user, password, path and query."""
    parsed = httpx.URL(url)
    return f"{parsed.scheme}://{parsed.netloc.decode()}"


@dataclass(frozen=True, kw_only=True)
class Remote:
    id: str
    url: str
    created_at: float = field(default_factory=time.time)
    due_at: float | None = None
    """None while there is nothing to do."""
    leased_until: float = 0
    """A worker has it until then. If the worker dies, the lease runs out."""
    paused: bool = False
    failures: int = 0
    """How many attempts in a row have failed."""
    error: str | None = None
    attempted_at: float | None = None
    succeeded_at: float | None = None

    @property
    def is_locked(self) -> bool:
        """Whether its secrets were stored under another key, and so cannot be read."""
        return self.error == LOCKED


class RemoteView(Output):
    id: str
    url: str | None
    """Only those who may change it see more than its scheme and host."""
    state: Literal["new", "ok", "failing", "paused"]
    error: str | None
    """Why the last attempt failed, if it did."""
    failures: int
    """How many attempts in a row have failed."""
    created_at: datetime
    attempted_at: datetime | None
    succeeded_at: datetime | None
    due_at: datetime | None
    """When the next attempt is to be made."""


def remote_fields(remote: Remote, *, with_url: bool) -> dict[str, Any]:
    working = "failing" if remote.failures else "ok" if remote.succeeded_at else "new"
    return {
        "id": remote.id,
        "url": (remote.url if with_url else origin(remote.url)) if remote.url else None,
        "state": "paused" if remote.paused else working,
        "error": remote.error,
        "failures": remote.failures,
        "created_at": moment(remote.created_at),
        "attempted_at": moment_or_none(remote.attempted_at),
        "succeeded_at": moment_or_none(remote.succeeded_at),
        "due_at": None if remote.paused else moment_or_none(remote.due_at),
    }
