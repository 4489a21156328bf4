from app.api import dependencies
from app.api.dependencies import TheCaller, TheDatabase, needs
from app.api.schemas.keys import KeyIn
from app.domain.keys import KeyView, NewKey
from app.domain.values import Name, Page
from app.services import auth

router = dependencies.router("keys")


@router.post("/keys", status_code=201, openapi_extra=needs("admin"))
def create_key(database: TheDatabase, wanted: KeyIn) -> NewKey:
    return auth.create(database, **dict(wanted))


@router.get("/keys", openapi_extra=needs("admin"))
def list_keys(database: TheDatabase) -> Page[KeyView]:
    return Page.whole(auth.every(database))


@router.delete("/keys/{id}", status_code=204, openapi_extra=needs("admin"))
def revoke_key(database: TheDatabase, id: str) -> None:
    """Revoke a key, at once and on every replica."""
    auth.revoke(database, id)


@router.get("/me")
async def get_own_key(caller: TheCaller) -> KeyView:
    """The key that this request came with."""
    return auth.describe(caller.key)


@router.delete("/users/{user}", status_code=204, openapi_extra=needs("user"))
def delete_user(database: TheDatabase, caller: TheCaller, user: Name) -> None:
    """Delete a user's profiles, with all that hangs on them, and keys. A user may delete themselves."""
    auth.delete_user(database, caller.user(user))
