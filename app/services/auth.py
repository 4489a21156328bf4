"""Keys: who is calling, and what they may do."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass

from app.api.schemas.keys import KeyIn, KeyOut, NewKey
from app.domain.choices import Role
from app.domain.errors import Conflict, Forbidden, Invalid, NotFound
from app.domain.values import moment
from app.home import ADMIN_KEY_FILE
from app.settings import Settings
from app.storage import keys, profiles
from app.storage.database import Database
from app.storage.keys import Key

DEFAULT_USER = "default"
FROM_SETTING = "setting"
"""The id of the key that TAMIZ_ADMIN_KEY gives."""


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

    @property
    def audience(self) -> str | None:
        """Whose matches the caller sees on arrival: None for everyone's, and "" for nobody's."""
        if self.is_admin or self.key.sees_matches:
            return None
        return self.key.user if self.may("user") else ""


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def callers(database: Database, presented: Sequence[str]) -> list[Caller | None]:
    digests = [digest(secret) for secret in presented]
    with database.read() as connection:
        found = keys.by_digest(connection, set(digests))
    return [Caller(found[digest]) if digest in found else None for digest in digests]


def describe(key: Key) -> KeyOut:
    return KeyOut.model_validate(key._asdict() | {"created_at": moment(key.created_at)})


def _new(wanted: KeyIn) -> tuple[str, Key]:
    secret, user = f"tamiz_{secrets.token_urlsafe(32)}", wanted.user or DEFAULT_USER
    roles: list[str] = sorted(set(wanted.roles))
    return secret, Key(
        secrets.token_hex(6), digest(secret), wanted.name, user, roles, wanted.sees_matches, time.time()
    )


def create(database: Database, wanted: KeyIn) -> NewKey:
    if "user" in wanted.roles and "admin" not in wanted.roles and not wanted.user:
        raise Invalid("user: say whose key this is, so that people stay apart.", field="user")
    secret, key = _new(wanted)
    with database.write() as connection:
        keys.save(connection, key)
    return NewKey(**dict(describe(key)), key=secret)


def every(database: Database) -> list[KeyOut]:
    with database.read() as connection:
        return [describe(key) for key in keys.every(connection)]


def revoke(database: Database, id: str) -> None:
    with database.write() as connection:
        held = {key.id: key for key in keys.every(connection)}
        if held.pop(id, None) is None:
            raise NotFound(f"There is no key {id[:100]!r}. GET /v1/keys lists them.", field="id")
        if id == FROM_SETTING:
            raise Conflict("TAMIZ_ADMIN_KEY gives this key. Change or unset it, and restart.", field="id")
        if not any("admin" in key.roles for key in held.values()):
            raise Conflict("This is the last admin key. Make another one first.", field="id")
        keys.delete(connection, [id])


def delete_user(database: Database, user: str) -> None:
    """Delete a user's profiles, with all that hangs on them, and their keys other than admin keys."""
    with database.write() as connection:
        own_keys = [
            key.id
            for key in keys.every(connection)
            if key.user == user and "user" in key.roles and "admin" not in key.roles
        ]
        own_profiles = profiles.numbers(connection, user)
        if not (own_keys or own_profiles):
            raise NotFound(f"No key or profile belongs to {user!r}. Check the name.", field="user")
        keys.delete(connection, own_keys)
        profiles.delete(connection, own_profiles)


def ensure_admin(database: Database, settings: Settings) -> str | None:
    """See that there is an admin key. One that had to be made is saved for the command line, and given."""
    with database.write() as connection:
        if settings.admin_key:
            hashed = digest(settings.admin_key.get_secret_value())
            keys.delete(connection, [key.id for key in keys.by_digest(connection, [hashed]).values()])
            keys.save(
                connection,
                Key(FROM_SETTING, hashed, "TAMIZ_ADMIN_KEY", DEFAULT_USER, ["admin"], False, time.time()),
            )
            return None
        keys.delete(connection, [FROM_SETTING])
        if any("admin" in key.roles for key in keys.every(connection)):
            return None
        secret, key = _new(KeyIn(roles=["admin"], name="first start"))
        path = settings.data_dir / ADMIN_KEY_FILE
        path.unlink(missing_ok=True)
        path.touch(mode=0o600)
        path.write_text(f"{secret}\n")
        keys.save(connection, key)
        return secret
