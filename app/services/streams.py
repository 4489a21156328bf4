"""Making, sharing and deleting streams."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection

from app.domain.cursors import Selection
from app.domain.errors import Conflict, Invalid
from app.domain.keys import Caller
from app.domain.plurals import counted
from app.domain.streams import DEFAULT_STREAM_ID, MemberRole, Stream, StreamSettings, StreamView
from app.domain.values import check_unchanged, etag_of, moment
from app.services import access, encoder_use
from app.storage import keys, profile_members, profiles, streams
from app.storage.database import Database


def _etag(stream: Stream, members: Mapping[str, MemberRole]) -> str:
    return etag_of(stream.number, stream.encoder, stream.retention_days, members)


def _describe(connection: Connection, caller: Caller, listed: Sequence[Stream]) -> list[StreamView]:
    members = streams.members(connection, [stream.number for stream in listed])
    return [
        StreamView(
            id=stream.id,
            owner=stream.owner,
            name=stream.name,
            role=role,
            encoder=stream.encoder,
            retention_days=stream.retention_days,
            members=members[stream.number],
            documents=stream.documents,
            bytes=stream.size,
            created_at=moment(stream.created_at),
            etag=_etag(stream, members[stream.number]),
        )
        for stream in listed
        if (role := access.role_in(connection, caller, stream))
    ]


def get(database: Database, caller: Caller, name: str, user: str | None) -> StreamView:
    with database.read() as connection:
        return _describe(connection, caller, [access.find_stream(connection, caller, name, user)])[0]


def every(database: Database, caller: Caller, user: str, *, everyone: bool) -> list[StreamView]:
    caller.require("admin" if everyone else "user")
    with database.read() as connection:
        return _describe(
            connection,
            caller,
            streams.every(connection) if everyone else streams.readable_by(connection, user),
        )


def set_members(connection: Connection, stream: Stream, members: Mapping[str, MemberRole]) -> None:
    """The profiles of someone who leaves are suspended and not deleted, so that a mistake can be undone."""
    if stream.owner is None and members:
        raise Invalid("members: everyone reads `default`, and keys say who writes to it.", field="members")
    members = {user: role for user, role in members.items() if user != stream.owner}
    old = streams.members(connection, [stream.number])[stream.number]
    streams.set_members(connection, stream.number, members)
    for user in old.keys() ^ members.keys():
        theirs = profiles.numbers(connection, Selection(stream.number, user))
        profiles.change(connection, stream.number, theirs, suspended=user not in members)
        if user not in members:
            profile_members.remove(connection, user, stream.number)


def _update(connection: Connection, caller: Caller, number: int, changes: dict[str, Any]) -> StreamView:
    old = streams.read(connection, number)
    if "members" in changes:
        set_members(connection, old, changes["members"] or {})
    if settings := {name: value for name, value in changes.items() if name != "members"}:
        streams.change(connection, number, **settings)
    if (new := streams.read(connection, number)).encoder_mode != old.encoder_mode:
        encoder_use.apply_mode(connection, new)
    return _describe(connection, caller, [new])[0]


def patch(
    database: Database, caller: Caller, name: str, user: str | None, changes: dict[str, Any], etag: str | None
) -> StreamView:
    number = access.stream(database, caller, name, user, "owner").number
    caller.require_unconfined()
    with database.write(number) as connection:
        members = streams.members(connection, [number])[number]
        check_unchanged(_etag(streams.read(connection, number), members), etag)
        return _update(connection, caller, number, changes)


def put(
    database: Database,
    caller: Caller,
    name: str,
    user: str | None,
    settings: StreamSettings,
    etag: str | None,
    quota: int | None,
) -> StreamView:
    owner, _, id = name.rpartition("/")
    owner = owner or user or caller.key.user
    if name != DEFAULT_STREAM_ID and (caller.is_admin or owner == caller.key.user):
        caller.require_unconfined()
        if id == DEFAULT_STREAM_ID:
            raise Invalid("id: `default` is the common stream. Choose another id.", field="id")
        with database.write(owner) as connection:
            if streams.named(connection, owner, id) is None:
                check_unchanged(None, etag)
                if quota and len(streams.owned_by(connection, owner)) >= quota:
                    raise Conflict(
                        f"A user may have {counted(quota, 'stream')}. Delete one, or ask an admin.",
                        field="id",
                    )
                number = streams.add(connection, owner, id)
                streams.change(connection, number, encoder=settings.encoder)
                encoder_use.start_new(connection, streams.read(connection, number))
                return _update(connection, caller, number, dict(settings))
    return patch(database, caller, name, user, dict(settings), etag)


def leave(database: Database, caller: Caller, name: str, user: str | None) -> None:
    number = access.stream(database, caller, name, user).number
    caller.require_unconfined()
    with database.write(number) as connection:
        members = dict(streams.members(connection, [number])[number])
        if members.pop(caller.key.user, None) is None:
            raise Conflict("Only a member can leave a stream. Its owner can delete it.", field="id")
        set_members(connection, streams.read(connection, number), members)


def remove(database: Database, number: int) -> None:
    """If this is cut short, the stream is gone all the same, and a periodic task erases the rest."""
    with database.write(number) as connection:
        streams.detach(connection, number)
    streams.erase(database, number)


def delete(database: Database, caller: Caller, name: str, user: str | None) -> None:
    stream = access.stream(database, caller, name, user, "owner")
    caller.require_unconfined()
    if stream.owner is None:
        raise Conflict("`default` cannot be deleted. Delete its documents, or set its retention.", field="id")
    remove(database, stream.number)


def is_over_quota(connection: Connection, user: str, size: int, megabytes: float) -> bool:
    """An admin has none."""
    return size > megabytes * 2**20 and not keys.is_admin(connection, user)


def check_room(connection: Connection, stream: Stream, added: int, megabytes: float) -> None:
    """Refuse bytes that would take a stream's owner over their quota."""
    if stream.owner is None or added <= 0:
        return
    if is_over_quota(
        connection, stream.owner, streams.size_owned_by(connection, stream.owner) + added, megabytes
    ):
        remedy = "Delete documents or a stream, set a retention, or ask an admin."
        raise Conflict(f"A user's streams may hold {megabytes:,g} MB of documents. {remedy}", field="stream")
