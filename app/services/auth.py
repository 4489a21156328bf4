"""Keys: who is calling, and what they may do."""

import hashlib
import secrets
import time
from collections.abc import Sequence

from app.domain.choices import Role
from app.domain.errors import Conflict, Invalid, NotFound
from app.domain.keys import DEFAULT_USER, Caller, Key, KeyView, NewKey
from app.domain.values import moment
from app.home import ADMIN_KEY_FILE
from app.settings import Settings
from app.storage import keys, profiles
from app.storage.database import Database

FROM_SETTING = "setting"
"""The id of the key that TAMIZ_ADMIN_KEY gives."""


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def callers(database: Database, presented: Sequence[str]) -> list[Caller | None]:
    digests = [digest(secret) for secret in presented]
    with database.read() as connection:
        found = keys.by_digest(connection, set(digests))
    return [Caller(found[digest]) if digest in found else None for digest in digests]


def describe(key: Key) -> KeyView:
    return KeyView.model_validate(key._asdict() | {"created_at": moment(key.created_at)})


def _new(
    roles: Sequence[Role], user: str | None, name: str, *, sees_matches: bool = False
) -> tuple[str, Key]:
    secret, id = f"tamiz_{secrets.token_urlsafe(32)}", secrets.token_hex(6)
    return secret, Key(
        id, digest(secret), name, user or DEFAULT_USER, sorted(set(roles)), sees_matches, time.time()
    )


def create(
    database: Database, *, roles: Sequence[Role], user: str | None, name: str, sees_matches: bool
) -> NewKey:
    if "user" in roles and "admin" not in roles and not user:
        raise Invalid("user: say whose key this is, so that people stay apart.", field="user")
    secret, key = _new(roles, user, name, sees_matches=sees_matches)
    with database.write() as connection:
        keys.save(connection, key)
    return NewKey(**dict(describe(key)), key=secret)


def every(database: Database) -> list[KeyView]:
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
        secret, key = _new(["admin"], None, "first start")
        path = settings.data_dir / ADMIN_KEY_FILE
        path.unlink(missing_ok=True)
        path.touch(mode=0o600)
        path.write_text(f"{secret}\n")
        keys.save(connection, key)
        return secret
