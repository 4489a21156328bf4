from hmac import compare_digest

from fastapi import APIRouter, Request, Response

from app.api.dependencies import TheDatabase, TheSettings
from app.domain.errors import Unauthorized
from app.services import auth
from app.settings import Settings
from app.storage.database import Database

router = APIRouter(include_in_schema=False)


def _may_read(database: Database, settings: Settings, secret: str) -> bool:
    # This key is not stored, so that it works while the database is away.
    own = settings.metrics_key
    if own and compare_digest(secret.encode(), own.get_secret_value().encode()):
        return True
    [caller] = auth.callers(database, [secret])
    return caller is not None and caller.is_admin


@router.get("/metrics")
def metrics(database: TheDatabase, settings: TheSettings, request: Request) -> Response:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not _may_read(database, settings, secret.strip()):
        raise Unauthorized(
            "Send `Authorization: Bearer KEY`, with TAMIZ_METRICS_KEY or an admin key.", field="Authorization"
        )
    return Response(request.app.state.metrics.render(), media_type="text/plain; version=0.0.4")
