"""The request that makes a key."""

from pydantic import ConfigDict, Field

from app.domain.choices import Role
from app.domain.streams import StreamName
from app.domain.values import Input, Name


class KeyIn(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"roles": ["user"], "user": "research"}]})

    roles: list[Role] = Field(min_length=1, max_length=3)
    user: Name | None = None
    """Whose profiles the key reaches. The `user` role needs it."""
    name: str = Field("", max_length=200)
    """A note of what the key is for."""
    stream: StreamName | None = None
    """OWNER/ID. The key then reaches only this stream, and its user becomes a member if need be."""
    sees_matches: bool = False
    """Show everyone's matches in the replies to documents that this key posts."""
