"""Keys, and what their holders may do."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from app.domain.choices import Role
from app.domain.errors import Forbidden
from app.domain.values import Output

DEFAULT_USER = "default"


class Key(NamedTuple):
    id: str
    digest: str
    name: str
    user: str
    roles: list[str]
    sees_matches: bool
    created_at: float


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
        """Whose profiles a request is about."""
        self.require("user")
        if named not in (None, self.key.user) and not self.is_admin:
            raise Forbidden("Only an admin may name another user. Leave `user` out.", field="user")
        return named or self.key.user

    def quota(self, limit: int) -> int | None:
        """An admin has none."""
        return None if self.is_admin else limit

    @property
    def audience(self) -> str | None:
        """Whose matches the caller sees on arrival: None for everyone's, and "" for nobody's."""
        if self.is_admin or self.key.sees_matches:
            return None
        return self.key.user if self.may("user") else ""


class KeyView(Output):
    id: str
    name: str
    user: str
    roles: list[Role]
    sees_matches: bool
    created_at: datetime


class NewKey(KeyView):
    key: str
    """The secret. It is shown only here."""
