"""Keys, and what their holders may do."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from app.domain.choices import Role
from app.domain.errors import Forbidden
from app.domain.streams import DEFAULT_STREAM
from app.domain.values import Output

DEFAULT_USER = "default"


def another_user() -> Forbidden:
    return Forbidden(
        "Only an admin may name another user, or a member to read or label their profile. Leave `user` out.",
        field="user",
    )


class Key(NamedTuple):
    id: str
    digest: str
    name: str
    user: str
    roles: list[str]
    sees_matches: bool
    created_at: float
    stream: int | None = None
    """The stream to which it is confined."""


@dataclass(frozen=True)
class Caller:
    key: Key

    @property
    def is_admin(self) -> bool:
        return "admin" in self.key.roles

    def may(self, role: Role) -> bool:
        return self.is_admin or role in self.key.roles

    def require(self, role: Role) -> None:
        if not self.may(role):
            raise Forbidden(
                f"This needs a key with the {role} role. Ask an admin for one.", field="Authorization"
            )

    def user(self, named: str | None = None) -> str:
        """Whom a request acts for."""
        self.require("user")
        if named not in (None, self.key.user) and not self.is_admin:
            raise another_user()
        return named or self.key.user

    def quota[Limit: float](self, limit: Limit) -> Limit | None:
        """An admin has none."""
        return None if self.is_admin else limit

    def require_unconfined(self) -> None:
        if self.key.stream is not None:
            raise Forbidden("A key that is confined to a stream cannot do this.", field="Authorization")

    def audience(self, stream: int) -> str | None:
        """Whose matches the caller sees on arrival: None for everyone's, and "" for nobody's."""
        if self.is_admin or (self.key.sees_matches and stream == (self.key.stream or DEFAULT_STREAM)):
            return None
        return self.key.user if self.may("user") else ""


class KeyView(Output):
    id: str
    name: str
    user: str
    roles: list[Role]
    sees_matches: bool
    stream: str | None
    """The stream to which it is confined."""
    created_at: datetime


class NewKey(KeyView):
    key: str
    """The secret. It is shown only here."""


class UserView(Output):
    """A user exists for as long as a key, a profile or a stream names them."""

    user: str
    keys: int
    profiles: int
    streams: int
    bytes: int
    """Of the documents in their own streams."""
