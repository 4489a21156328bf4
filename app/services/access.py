"""Which streams and profiles a caller may reach. A stream that they may not see does not exist for them."""

from collections.abc import Collection

from sqlalchemy import Connection

from app.domain.cursors import Selection
from app.domain.errors import Forbidden, Invalid, NotFound, Problem
from app.domain.keys import DEFAULT_USER, Caller, another_user
from app.domain.profiles import Profile, ProfileRef
from app.domain.streams import DEFAULT_STREAM, DEFAULT_STREAM_ID, Stream, StreamRole
from app.storage import profile_members, profiles, streams
from app.storage.database import Database

_RANKS = {"reader": 0, "writer": 1, "owner": 2}
_NO_LONGER_A_MEMBER = "This key's user is no longer a member of its stream. Ask the stream's owner."


def role_in(connection: Connection, caller: Caller, stream: Stream) -> StreamRole | None:
    key = caller.key
    if key.stream not in (None, stream.number):
        return None
    if caller.is_admin:
        return "owner"
    if stream.owner is None:
        return "writer" if caller.may("ingest") else "reader"
    # A key that only feeds the common stream names no user, and must not pass for the admin's.
    if key.stream is None and key.user == DEFAULT_USER and not caller.may("user"):
        return None
    return "owner" if stream.owner == key.user else streams.role_of(connection, stream.number, key.user)


def unknown_stream(name: str) -> NotFound:
    return NotFound(
        f"There is no stream {name!r}. GET /v1/streams lists them; another user's is OWNER/ID.",
        field="stream",
    )


def _named_stream(
    connection: Connection, caller: Caller, name: str | None, user: str | None
) -> Stream | None:
    key = caller.key
    if name == DEFAULT_STREAM_ID:
        return streams.read(connection, DEFAULT_STREAM)
    if name is None or (key.stream is not None and "/" not in name):
        own = streams.read(connection, key.stream or DEFAULT_STREAM)
        return own if name in (None, own.id) else None
    owner, _, id = name.rpartition("/")
    return streams.named(connection, owner or user or key.user, id)


def find_stream(
    connection: Connection,
    caller: Caller,
    name: str | None,
    user: str | None = None,
    need: StreamRole = "reader",
) -> Stream:
    """The stream that a request names, or else the key's default. A bare id is one of `user`'s."""
    found = _named_stream(connection, caller, name, user)
    if found is None or (role := role_in(connection, caller, found)) is None:
        raise unknown_stream(name) if name else NotFound(_NO_LONGER_A_MEMBER, field="stream")
    if _RANKS[role] < _RANKS[need]:
        if found.owner is None:
            role_needed = "admin" if need == "owner" else "ingest"
            remedy = "Ask an admin for one, or name a stream of your own."
            message = f"In `default`, this needs a key with the {role_needed} role. {remedy}"
            raise Forbidden(message, field="Authorization")
        who = "its owner" if need == "owner" else "its owner and its writers"
        raise Forbidden(f"In this stream, only {who} may do this. Ask {found.owner}.", field="stream")
    return found


def stream(
    database: Database, caller: Caller, name: str | None, user: str | None = None, need: StreamRole = "reader"
) -> Stream:
    with database.read() as connection:
        return find_stream(connection, caller, name, user, need)


def manages_sources(connection: Connection, caller: Caller, stream: Stream) -> bool:
    return role_in(connection, caller, stream) in (("owner", "writer") if stream.owner else ("owner",))


def stream_for_sources(database: Database, caller: Caller, name: str | None, user: str | None) -> Stream:
    """A stream whose sources the caller may change."""
    with database.read() as connection:
        is_default = find_stream(connection, caller, name, user).owner is None
        return find_stream(connection, caller, name, user, "owner" if is_default else "writer")


def reaches(connection: Connection, caller: Caller, profile: Profile | ProfileRef) -> bool:
    """Whether a caller may read a profile that is not suspended, and label for it."""
    key = caller.key
    return key.stream in (None, profile.stream) and (
        caller.is_admin
        or key.user == profile.user
        or profile_members.includes(connection, profile.number, key.user)
    )


def reachable(connection: Connection, caller: Caller, user: str, ids: Collection[str]) -> dict[str, Profile]:
    found = profiles.named(connection, user, ids).values()
    return {each.id: each for each in found if not each.suspended and reaches(connection, caller, each)}


def unreachable(caller: Caller, user: str, id: str) -> Problem:
    """The same whether another user has such a profile or not."""
    if user != caller.key.user and not caller.is_admin:
        return another_user()
    return NotFound(f"There is no profile {id!r}. Make it with PUT /v1/profiles/{{id}}.", field="profile")


def profile(
    database: Database, caller: Caller, user: str | None, id: str, *, as_owner: bool = False
) -> Profile:
    caller.require("user")
    user = user or caller.key.user
    with database.read() as connection:
        found = reachable(connection, caller, user, [id]).get(id)
    if found is None:
        raise unreachable(caller, user, id)
    if as_owner and user != caller.key.user and not caller.is_admin:
        raise Forbidden(f"Only the profile's owner may do this. Ask {user}.", field="user")
    return found


def stream_and_profile(
    database: Database, caller: Caller, user: str | None, name: str | None, id: str | None
) -> tuple[int, Profile | None]:
    """For a request that names a stream, a profile, both or neither."""
    if id is None:
        return stream(database, caller, name, caller.user(user)).number, None
    found = profile(database, caller, user, id)
    if name and stream(database, caller, name, user).number != found.stream:
        raise Invalid(f"profile: {id!r} is on another stream. Leave `stream` out.", field="profile")
    return found.stream, found


def acting_user(connection: Connection, caller: Caller, profile: Profile) -> str:
    """In whose name a caller labels. An admin who is no member acts for the owner."""
    user = caller.key.user
    if (
        caller.is_admin
        and user != profile.user
        and not profile_members.includes(connection, profile.number, user)
    ):
        return profile.user
    return user


def selection(
    database: Database, caller: Caller, user: str | None, name: str | None, *, everyone: bool
) -> Selection:
    """A user's profiles, or everyone's, in a named stream or else in all that the key reaches."""
    caller.require("admin" if everyone else "user")
    narrowed = name is not None or caller.key.stream is not None
    return Selection(
        stream(database, caller, name, user).number if narrowed else None,
        None if everyone else user or caller.key.user,
    )


def own_selection(database: Database, caller: Caller, user: str | None, name: str | None) -> Selection:
    """The same for the caller's own profiles. An admin who names no user gets everyone's."""
    caller.user(user)
    return selection(database, caller, user, name, everyone=caller.is_admin and user is None)
