from app.api import dependencies
from app.api.dependencies import TheCaller, TheEngine, needs
from app.api.schemas.keys import KeyIn, KeyOut, NewKey
from app.domain.values import Name, Page
from app.services import auth

router = dependencies.router("keys")


@router.post("/keys", status_code=201, openapi_extra=needs("admin"))
def create_key(engine: TheEngine, wanted: KeyIn) -> NewKey:
    return auth.create(engine.database, wanted)


@router.get("/keys", openapi_extra=needs("admin"))
def list_keys(engine: TheEngine) -> Page[KeyOut]:
    return Page.whole(auth.every(engine.database))


@router.delete("/keys/{id}", status_code=204, openapi_extra=needs("admin"))
def revoke_key(engine: TheEngine, id: str) -> None:
    """Revoke a key, at once and on every replica."""
    auth.revoke(engine.database, id)


@router.get("/me")
async def get_own_key(caller: TheCaller) -> KeyOut:
    """The key that this request came with."""
    return auth.describe(caller.key)


@router.delete("/users/{user}", status_code=204, openapi_extra=needs("user"))
def delete_user(engine: TheEngine, caller: TheCaller, user: Name) -> None:
    """Delete a user's profiles, with all that hangs on them, and keys. A user may delete themselves."""
    auth.delete_user(engine.database, caller.user(user))
