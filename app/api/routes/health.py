from fastapi import APIRouter

from app.api import errors
from app.api.dependencies import TheEngine
from app.domain.values import Reply

router = APIRouter(tags=["health"])


class Health(Reply):
    status: str = "ok"


@router.get("/healthz")
async def alive() -> Health:
    """The process answers."""
    return Health()


@router.get("/readyz", responses={503: errors.DOCUMENTED[503]})
def ready(engine: TheEngine) -> Health:
    """The models are loaded, and the database answers and takes writes."""
    engine.check_ready()
    return Health()
