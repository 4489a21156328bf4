"""Keys."""

from datetime import datetime

from pydantic import ConfigDict, Field

from app.domain.choices import Role
from app.domain.values import Name, Reply, Request


class KeyIn(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"roles": ["user"], "user": "research"}]})

    roles: list[Role] = Field(min_length=1, max_length=3)
    user: Name | None = None
    """Whose profiles the key reaches. The `user` role needs it."""
    name: str = Field("", max_length=200)
    """A note of what the key is for."""
    sees_matches: bool = False
    """Show everyone's matches in the replies to documents that this key posts."""


class KeyOut(Reply):
    id: str
    name: str
    user: str
    roles: list[Role]
    sees_matches: bool
    created_at: datetime


class NewKey(KeyOut):
    key: str
    """The secret. It is shown only here."""
