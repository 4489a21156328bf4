from app.api import routing
from app.api.dependencies import OwnProfile, Paged, TheCaller, TheDatabase, TheSelection, TheSettings
from app.api.routing import needs
from app.api.schemas.outputs import WebhookIn, WebhookRetry
from app.connectors.webhooks import subscriptions
from app.domain.cursors import Selection
from app.domain.outputs import NewWebhook, WebhookView
from app.domain.values import Page

router = routing.router("outputs")


@router.post("/webhooks", status_code=201, openapi_extra=needs("admin"))
def create_combined_webhook(
    database: TheDatabase, settings: TheSettings, selection: TheSelection, wanted: WebhookIn
) -> NewWebhook:
    """Have each match of /v1/matches posted to a URL, in order and at least once."""
    return subscriptions.create(database, selection, settings.allowed_networks, **dict(wanted))


@router.get("/webhooks", openapi_extra=needs("user"))
def list_combined_webhooks(
    database: TheDatabase, caller: TheCaller, selection: TheSelection, paged: Paged
) -> Page[WebhookView]:
    """The webhooks for several profiles, each with its backlog and its last success or error."""
    return paged(subscriptions.every(database, selection, with_url=caller.is_admin))


@router.post("/webhooks/{webhook}/retry", status_code=202, openapi_extra=needs("admin"))
def retry_combined_webhook(
    database: TheDatabase,
    settings: TheSettings,
    selection: TheSelection,
    webhook: str,
    wanted: WebhookRetry | None = None,
) -> WebhookView:
    """Try now, rather than after the wait, and resume a webhook that was paused."""
    return subscriptions.retry(
        database, selection, webhook, settings.allowed_networks, **dict(wanted or WebhookRetry())
    )


@router.delete("/webhooks/{webhook}", status_code=204, openapi_extra=needs("user"))
def delete_combined_webhook(database: TheDatabase, selection: TheSelection, webhook: str) -> None:
    subscriptions.delete(database, selection, webhook)


@router.post("/profiles/{id}/webhooks", status_code=201, openapi_extra=needs("admin"))
def create_webhook(
    database: TheDatabase, settings: TheSettings, profile: OwnProfile, wanted: WebhookIn
) -> NewWebhook:
    """Have each match of one profile posted to a URL, in order and at least once."""
    return create_combined_webhook(database, settings, Selection.of(profile), wanted)


@router.get("/profiles/{id}/webhooks", openapi_extra=needs("user"))
def list_webhooks(
    database: TheDatabase, caller: TheCaller, profile: OwnProfile, paged: Paged
) -> Page[WebhookView]:
    """A profile's webhooks, each with its backlog and its last success or error."""
    return list_combined_webhooks(database, caller, Selection.of(profile), paged)


@router.post("/profiles/{id}/webhooks/{webhook}/retry", status_code=202, openapi_extra=needs("admin"))
def retry_webhook(
    database: TheDatabase,
    settings: TheSettings,
    profile: OwnProfile,
    webhook: str,
    wanted: WebhookRetry | None = None,
) -> WebhookView:
    """Try now, rather than after the wait, and resume a webhook that was paused."""
    return retry_combined_webhook(database, settings, Selection.of(profile), webhook, wanted)


@router.delete("/profiles/{id}/webhooks/{webhook}", status_code=204, openapi_extra=needs("user"))
def delete_webhook(database: TheDatabase, profile: OwnProfile, webhook: str) -> None:
    subscriptions.delete(database, Selection.of(profile), webhook)
