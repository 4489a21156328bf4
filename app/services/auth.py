"""Keys: who is calling, and what they may do."""

import hashlib
import secrets
import time
from collections.abc import Sequence

from sqlalchemy import Connection

from app.domain.choices import Role
from app.domain.errors import Conflict, Invalid, NotFound
from app.domain.keys import DEFAULT_USER, Caller, Key, KeyView, NewKey
from app.domain.streams import Stream
from app.domain.values import moment
from app.home import ADMIN_KEY_FILE
from app.services import access
from app.services.streams import set_members
from app.settings import Settings
from app.storage import atom_feeds, keys, streams
from app.storage.database import INSTALLATION, Database
from app.storage.webhooks import notifications

FROM_SETTING = "setting"
"""The id of the key that TAMIZ_ADMIN_KEY gives."""


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def callers(database: Database, presented: Sequence[str]) -> list[Caller | None]:
    digests = [digest(secret) for secret in presented]
    with database.read() as connection:
        found = keys.by_digest(connection, set(digests))
    return [Caller(found[digest]) if digest in found else None for digest in digests]


def _describe(connection: Connection, listed: Sequence[Key]) -> list[KeyView]:
    found = streams.by_number(connection, {key.stream for key in listed if key.stream is not None})
    names = {number: stream.name for number, stream in found.items()}
    return [
        KeyView.model_validate(
            key._asdict()
            | {
                "created_at": moment(key.created_at),
                "stream": None if key.stream is None else names.get(key.stream),
            }
        )
        for key in listed
    ]


def describe(database: Database, key: Key) -> KeyView:
    with database.read() as connection:
        return _describe(connection, [key])[0]


def _new(roles: Sequence[Role], user: str, name: str) -> tuple[str, Key]:
    secret = f"tamiz_{secrets.token_urlsafe(32)}"
    return secret, Key(
        secrets.token_hex(6), digest(secret), name, user, sorted(set(roles)), False, time.time()
    )


def _admit(connection: Connection, stream: Stream, key: Key) -> None:
    """Make a confined key's user a member, so that a stream's members show everyone who can read it."""
    members = streams.members(connection, [stream.number])[stream.number]
    if stream.owner not in (None, key.user) and key.user not in members:
        members[key.user] = "writer" if "ingest" in key.roles else "reader"
        set_members(connection, stream, members)


def create(
    database: Database,
    caller: Caller,
    *,
    roles: Sequence[Role],
    user: str | None,
    name: str,
    sees_matches: bool,
    stream: str | None,
) -> NewKey:
    if stream and "admin" in roles:
        raise Invalid("stream: an admin key reaches every stream. Give `user` or `ingest`.", field="stream")
    confined = access.stream(database, caller, stream, user) if stream else None
    user = user or (confined.owner if confined else None)
    if "user" in roles and "admin" not in roles and not user:
        raise Invalid("user: say whose key this is, so that people stay apart.", field="user")
    secret, key = _new(roles, user or DEFAULT_USER, name)
    key = key._replace(sees_matches=sees_matches, stream=confined.number if confined else None)
    with database.write(INSTALLATION if key.stream is None else key.stream) as connection:
        if key.stream is not None:
            _admit(connection, streams.read(connection, key.stream), key)
        keys.save(connection, key)
        return NewKey(**dict(_describe(connection, [key])[0]), key=secret)


def every(database: Database) -> list[KeyView]:
    with database.read() as connection:
        return _describe(connection, keys.every(connection))


def _can_read(key: Key) -> bool:
    return Caller(key).may("user")


def revoke(database: Database, id: str) -> None:
    """The Atom links that the key made end with it, and all of a user's end with their last key."""
    with database.write() as connection:
        held = {key.id: key for key in keys.every(connection)}
        if (revoked := held.pop(id, None)) is None:
            raise NotFound(f"There is no key {id[:100]!r}. GET /v1/keys lists them.", field="id")
        if id == FROM_SETTING:
            raise Conflict("TAMIZ_ADMIN_KEY gives this key. Change or unset it, and restart.", field="id")
        if not any("admin" in key.roles for key in held.values()):
            raise Conflict("This is the last admin key. Make another one first.", field="id")
        keys.delete(connection, [id])
        atom_feeds.delete(connection, key=revoked.digest)
        if _can_read(revoked) and not any(
            key.user == revoked.user and _can_read(key) for key in held.values()
        ):
            atom_feeds.delete(connection, user=revoked.user)
            notifications.delete(connection, user=revoked.user)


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
        secret, key = _new(["admin"], DEFAULT_USER, "first start")
        path = settings.data_dir / ADMIN_KEY_FILE
        path.unlink(missing_ok=True)
        path.touch(mode=0o600)
        path.write_text(f"{secret}\n")
        keys.save(connection, key)
        return secret
