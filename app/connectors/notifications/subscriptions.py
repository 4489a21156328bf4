"""Adding, listing, confirming and removing notifications."""

import hmac
import secrets
import time
from typing import Literal

from sqlalchemy import Connection

from app.connectors.atom import links
from app.connectors.notifications import mail, messages, push
from app.connectors.templates import TEMPLATES
from app.domain.cursors import Selection
from app.domain.errors import Conflict, Forbidden, NotFound
from app.domain.keys import Caller
from app.domain.notifications import MAILTO, NewNotification, Notification, NotificationView, Timing
from app.domain.profiles import Profile
from app.domain.remotes import remote_fields
from app.domain.values import moment_or_none
from app.services import access, match_log
from app.settings import Settings
from app.storage import profiles
from app.storage.database import Database
from app.storage.webhooks import notifications

MAX_PER_PROFILE = 10
Action = Literal["confirm", "stop"]


def _describe(notification: Notification, viewer: str | None) -> NotificationView:
    """Another member's address is not shown, unless `viewer` is None."""
    to = notification.mail_address if viewer in (None, notification.user) else "Mail"
    if notification.url and not notification.mail_address:
        to = str(push.service(notification.url).service_name)
    fields = remote_fields(notification, with_url=True)
    if not (notification.confirmed or notification.failures):
        fields["state"] = "unconfirmed"
    own = {"user": notification.user, "to": to or "", "delivered": notification.delivered}
    own["digest_at"] = moment_or_none(notification.digest_at)
    shown = {name: fields[name] for name in fields.keys() & NotificationView.model_fields.keys()}
    return NotificationView.model_validate(shown | own | notification.timing)


def _url(caller: Caller, settings: Settings, to: str) -> str:
    if "://" in to:
        if not caller.is_admin:
            raise Forbidden("Only an admin can send to a service. Give a mail address.", field="to")
        push.service(to)
        return to
    address = mail.checked_address(to)
    if not settings.smtp_url:
        raise Conflict(mail.NOT_SET_UP, field="to")
    return MAILTO + address


def create(
    database: Database,
    settings: Settings,
    caller: Caller,
    profile: Profile,
    base_url: str,
    wanted: NewNotification,
) -> NotificationView:
    """Anyone could name another's mail address, so a user's first notification to each waits for consent."""
    url, timing = _url(caller, settings, wanted.to), wanted.model_dump(exclude={"to"})
    with database.write(profile.stream) as connection:
        user = access.acting_user(connection, caller, profiles.current(connection, profile))
        own, selection = (
            notifications.where(connection, profile=profile.number, user=user),
            Selection.of(profile),
        )
        if any((each.url, each.timing) == (url, timing) for each in own):
            raise Conflict("This profile sends the same to this address already.", field="to")
        if len(own) >= MAX_PER_PROFILE:
            raise Conflict(f"You may have {MAX_PER_PROFILE} notifications a profile. Remove one.", field="to")
        notification = Notification(
            id=secrets.token_hex(6),
            url=url,
            due_at=time.time(),
            stream=profile.stream,
            user=user,
            profile=profile.number,
            secret=secrets.token_hex(32),
            cursor=match_log.starting_at(connection, selection, None).text(selection),
            base_url=base_url,
            timing=timing,
            digest_at=wanted.next_digest(time.time()),
            confirmed=caller.is_admin
            or bool(notifications.where(connection, user=user, url=url, confirmed=True)),
        )
        notifications.add(connection, notification)
    return _describe(notification, None)


def every(database: Database, caller: Caller, profile: Profile) -> list[NotificationView]:
    with database.read() as connection:
        found = notifications.where(connection, **links.own(caller, profile))
    return [_describe(each, None if caller.is_admin else caller.key.user) for each in found]


def _named(connection: Connection, caller: Caller, profile: Profile, id: str) -> Notification:
    for found in notifications.where(connection, id=id, **links.own(caller, profile)):
        return found
    raise NotFound(f"This profile has no notification {id[:100]!r}. List them.", field="notification")


def send_now(database: Database, caller: Caller, profile: Profile, id: str) -> None:
    with database.write(profile.stream) as connection:
        notification = _named(connection, caller, profile, id)
        # Breaking the lease of an attempt that is under way would have its message sent twice.
        values = {"digest_at": time.time()} if notification.digest_at and not notification.failures else {}
        notifications.change(connection, id, due_at=time.time(), paused=False, **values)


def delete(database: Database, caller: Caller, profile: Profile, id: str) -> None:
    with database.write(profile.stream) as connection:
        notifications.delete(connection, id=_named(connection, caller, profile, id).id)


def _proven(connection: Connection, id: str, proof: str) -> Notification:
    for found in notifications.where(connection, id=id):
        expected = links.proof(links.of_notification(found), "")
        if found.secret and hmac.compare_digest(expected.encode(), proof.encode()):
            return found
    raise NotFound("This link is wrong, or these mails have been stopped already.")


def page(database: Database, id: str, proof: str, action: Action | None = None) -> str:
    """The page behind a mail's link. Without an action it changes nothing: mail scanners fetch links."""
    with database.write() if action else database.read() as connection:
        notification = _proven(connection, id, proof)
        what, address = messages.in_words(Timing(**notification.timing)), notification.mail_address
        if action == "stop":
            notifications.delete(connection, id=id)
            heading, detail, buttons = "Stopped", f"These mails no longer go to {address}.", []
        elif action or notification.confirmed:
            if not notification.confirmed:
                notifications.change(connection, id, confirmed=True, due_at=time.time())
            heading, detail = "Confirmed", f"Tamiz sends {what} to {address}."
            buttons = [("confirm", "Confirmed"), ("stop", "Stop these mails")]
        else:
            heading, detail = "Mail from Tamiz?", f"{notification.user} asked to send {what} to {address}."
            buttons = [("confirm", "Confirm"), ("stop", "No, thanks")]
    template = TEMPLATES.get_template("subscription.html")
    return template.render(heading=heading, detail=detail, buttons=buttons, proof=proof)
