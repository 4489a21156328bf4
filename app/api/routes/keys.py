from app.api import routing
from app.api.dependencies import Paged, TheCaller, TheDatabase
from app.api.routing import needs
from app.api.schemas.keys import KeyIn
from app.domain.keys import KeyView, NewKey, UserView
from app.domain.values import Name, Page
from app.services import auth, users

router = routing.router("keys")


@router.post("/keys", status_code=201, openapi_extra=needs("admin"))
def create_key(database: TheDatabase, caller: TheCaller, wanted: KeyIn) -> NewKey:
    return auth.create(database, caller, **dict(wanted))


@router.get("/keys", openapi_extra=needs("admin"))
def list_keys(database: TheDatabase, paged: Paged) -> Page[KeyView]:
    return paged(auth.every(database))


@router.delete("/keys/{id}", status_code=204, openapi_extra=needs("admin"))
def revoke_key(database: TheDatabase, id: str) -> None:
    """Revoke a key, at once and on every replica."""
    auth.revoke(database, id)


@router.get("/me")
def get_own_key(database: TheDatabase, caller: TheCaller) -> KeyView:
    """The key that this request came with."""
    return auth.describe(database, caller.key)


@router.get("/users", openapi_extra=needs("admin"))
def list_users(database: TheDatabase, paged: Paged) -> Page[UserView]:
    return paged(users.every(database))


@router.delete("/users/{user}", status_code=204, openapi_extra=needs("user"))
def delete_user(database: TheDatabase, caller: TheCaller, user: Name) -> None:
    """Delete a user's streams, profiles, labels and keys. A user may delete themselves."""
    users.delete(database, caller, caller.user(user))
