"""Put the routes together."""

from functools import lru_cache, partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from app.api import errors
from app.api.metrics import Metrics
from app.api.micro_batching import MicroBatcher
from app.api.middleware.admission import AdmissionMiddleware
from app.api.middleware.observability import ObservabilityMiddleware
from app.api.routes import (
    atom,
    documents,
    exports,
    feedback,
    health,
    imports,
    inbox,
    insight,
    jobs,
    keys,
    matches,
    metrics,
    notifications,
    profiles,
    reading,
    reviews,
    sources,
    streams,
    webhooks,
)
from app.runtime.stream import RuntimeCache
from app.services.ingest import Ingestor
from app.settings import Settings
from app.storage.database import Database
from app.web import site

# Routes are tried in order, so the busiest come first.
ROUTES = (
    documents,
    feedback,
    profiles,
    insight,
    reading,
    matches,
    streams,
    jobs,
    keys,
    sources,
    atom,
    webhooks,
    notifications,
    exports,
    reviews,
    imports,
    inbox,
    health,
    metrics,
    site,
)


def _with_keys(describe: Any) -> dict[str, Any]:
    """Middleware checks keys ahead of FastAPI, so the schema has to be told."""
    schema: dict[str, Any] = describe()
    schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in schema["paths"].items():
        for operation in operations.values() if path.startswith("/v1/") else ():
            operation["security"] = [{"key": []}]
    return schema


def create(database: Database, runtimes: RuntimeCache, settings: Settings) -> FastAPI:
    app = FastAPI(
        title="Tamiz",
        summary="Filters streams of text for many people, and learns from their feedback.",
        version=version("tamiz"),
        exception_handlers=errors.HANDLERS,
        redirect_slashes=False,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    ingestor = Ingestor(database, runtimes, settings.user_megabytes)
    app.state.database, app.state.settings = database, settings
    app.state.runtimes, app.state.ingestor = runtimes, ingestor
    # One for each stream, so that a slow stream holds up no other.
    app.state.batcher_of = lru_cache(1024)(
        lambda stream: MicroBatcher(partial(ingestor.answer_each, stream), max_wait=0.004)
    )
    app.add_middleware(AdmissionMiddleware, database=database, settings=settings)
    app.state.metrics = Metrics(database, runtimes.default.context)
    app.add_middleware(ObservabilityMiddleware, metrics=app.state.metrics)
    for module in ROUTES:
        app.include_router(module.router)
    app.openapi = partial(_with_keys, app.openapi)  # type: ignore[method-assign]
    return app
