from fastapi import APIRouter

from app.api import errors
from app.api.dependencies import TheDatabase
from app.domain.values import Output
from app.services import startup

router = APIRouter(tags=["health"])


class Health(Output):
    status: str = "ok"


@router.get("/healthz")
async def alive() -> Health:
    """The process answers."""
    return Health()


@router.get("/readyz", responses={503: errors.DOCUMENTED[503]})
def ready(database: TheDatabase) -> Health:
    """The models are loaded, and the database answers and takes writes."""
    startup.probe(database)
    return Health()
