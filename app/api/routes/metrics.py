from fastapi import APIRouter, Request, Response

from app.api.middleware.admission import METRICS_PATH

router = APIRouter(include_in_schema=False)


@router.get(METRICS_PATH)
def metrics(request: Request) -> Response:
    """`AdmissionMiddleware` has checked the key."""
    return Response(request.app.state.metrics.render(), media_type="text/plain; version=0.0.4")
