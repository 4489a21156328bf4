from fastapi import APIRouter, Response

from app.api import routing
from app.api.dependencies import Paged, TheCaller, TheDatabase, TheProfile, TheSettings
from app.api.link_pages import BaseUrl, html_page
from app.api.routing import needs
from app.connectors.notifications import subscriptions
from app.connectors.notifications.subscriptions import Action
from app.domain.notifications import NewNotification, Notifications, NotificationView

keyed = routing.router("outputs")


@keyed.post("/profiles/{id}/notifications", status_code=201, openapi_extra=needs("user"))
def create_notification(
    database: TheDatabase,
    settings: TheSettings,
    caller: TheCaller,
    profile: TheProfile,
    base: BaseUrl,
    wanted: NewNotification,
) -> NotificationView:
    """Have a digest, or each match, sent with vote links. A first message goes out within seconds."""
    return subscriptions.create(database, settings, caller, profile, base, wanted)


@keyed.get("/profiles/{id}/notifications", openapi_extra=needs("user"))
def list_notifications(
    database: TheDatabase, settings: TheSettings, caller: TheCaller, profile: TheProfile, paged: Paged
) -> Notifications:
    """The owner sees all of a profile's, and a member their own."""
    page = paged(subscriptions.every(database, caller, profile))
    return Notifications(**dict(page), can_mail=settings.smtp_url is not None)


@keyed.post("/profiles/{id}/notifications/{notification}/send", status_code=204, openapi_extra=needs("user"))
def send_notification(
    database: TheDatabase, caller: TheCaller, profile: TheProfile, notification: str
) -> None:
    """Send what is waiting now, and resume one that was paused. With nothing waiting, nothing is sent."""
    subscriptions.send_now(database, caller, profile, notification)


@keyed.delete("/profiles/{id}/notifications/{notification}", status_code=204, openapi_extra=needs("user"))
def delete_notification(
    database: TheDatabase, caller: TheCaller, profile: TheProfile, notification: str
) -> None:
    """Its vote links end with it."""
    subscriptions.delete(database, caller, profile, notification)


router = APIRouter()
router.include_router(keyed)


@router.get("/subscription/{id}", include_in_schema=False)
def show_subscription(database: TheDatabase, id: str, proof: str) -> Response:
    return html_page(lambda: subscriptions.page(database, id, proof))


@router.post("/subscription/{id}", include_in_schema=False)
def change_subscription(database: TheDatabase, id: str, proof: str, action: Action) -> Response:
    return html_page(lambda: subscriptions.page(database, id, proof, action))
