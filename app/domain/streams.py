"""Streams. Each owns its documents, their ids, and all that is learned from them.

An arrival's number has its stream in the high bits and its position in that stream in the low ones. So a
stream's rows are one range of each table's key, and no number can name a document of another stream.
"""

from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, Field

from app.domain.choices import EncoderMode
from app.domain.values import Input, Name, Output, check_name

DEFAULT_STREAM, DEFAULT_STREAM_ID = 0, "default"
MAX_MEMBERS = 1000
_POSITION_BITS = 36
_MAX_POSITION = (1 << _POSITION_BITS) - 1


def number_at(stream: int, position: int = 0) -> int:
    """The number of a stream's nth arrival. Position 0 comes before the first."""
    return (stream << _POSITION_BITS) + min(position, _MAX_POSITION)


def stream_of(number: int) -> int:
    return number >> _POSITION_BITS


def position_of(number: int) -> int:
    return number & _MAX_POSITION


def _stream_name(name: str) -> str:
    for part in name.split("/", 1):
        check_name(part)
    return name


StreamName = Annotated[str, Field(min_length=1, max_length=401), AfterValidator(_stream_name)]
"""`default`, the id of one's own stream, or OWNER/ID."""
MemberRole = Literal["reader", "writer"]
StreamRole = Literal[MemberRole, "owner"]


class Stream(NamedTuple):
    """A stream's settings, and the counters that tell every process what has changed in it."""

    number: int
    owner: str | None
    """None for the default stream."""
    id: str
    created_at: float
    encoder: EncoderMode | None
    retention_days: float | None
    last_arrival: int
    documents: int
    size: int
    """The bytes of its documents."""
    revision: int
    """Rises with every change to a profile or its labels."""
    profiles_deleted: int
    last_space: int
    space: int
    space_arrival: int
    """The last arrival that the space and its checkpoint take in; `base` if it has no checkpoint."""
    space_built_at: float
    per_day: float
    """The stream's rate, as the space has it."""
    encoder_ready_at: int | None
    """The arrival at which a job had caught up with the embeddings. Only then may a space use the encoder."""
    space_encoder: str | None
    """The model whose embeddings the published space uses."""
    deletions: int
    """Rises whenever documents are deleted."""
    purged: int
    """The deletions of which the published space holds no trace."""
    purge_at: float | None
    """When a reindex is due for the other deletions."""
    search_arrival: int
    indexing: dict[str, Any] | None
    """This and the rest are the installation's."""
    installation_encoder: EncoderMode
    encoder_model: str

    @property
    def base(self) -> int:
        return number_at(self.number)

    @property
    def arrivals(self) -> int:
        return position_of(self.last_arrival)

    @property
    def indexed_arrivals(self) -> int:
        return position_of(self.space_arrival)

    @property
    def searchable(self) -> int:
        """The last arrival that the search index takes in."""
        return max(self.search_arrival, self.base)

    @property
    def encoder_mode(self) -> EncoderMode:
        """Where the installation has the encoder off, no stream can bring about its download."""
        return "off" if self.installation_encoder == "off" else self.encoder or self.installation_encoder

    @property
    def name(self) -> str:
        return self.name_for(None)

    def name_for(self, user: str | None) -> str:
        """As a user would give it."""
        return self.id if self.owner in (None, user) else f"{self.owner}/{self.id}"


class StreamSettings(Input):
    encoder: EncoderMode | None = None
    """By default, as TAMIZ_ENCODER says."""
    retention_days: float | None = Field(None, gt=0, le=36_500)
    """Documents are deleted this long after they arrive. By default, a private stream keeps them."""
    members: dict[Name, MemberRole] | None = Field(None, max_length=MAX_MEMBERS)
    """A reader reads it and keeps profiles on it. A writer also adds documents, files and feeds."""


class StreamView(Output):
    id: str
    owner: str | None
    """Null for `default`."""
    name: str
    """`default`, or OWNER/ID. As `stream`, it names this stream for anyone."""
    role: StreamRole
    """The caller's."""
    encoder: EncoderMode | None
    retention_days: float | None
    members: dict[str, MemberRole]
    documents: int
    bytes: int
    created_at: datetime
    etag: str
    """Send it as `If-Match`, so that an update undoes none that was made meanwhile."""
