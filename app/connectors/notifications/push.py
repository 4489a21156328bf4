"""Send a message to Slack, Discord, Matrix, ntfy or any other service that Apprise knows.

Apprise opens its own connections, outside the address guard, so only an admin may name a service.
"""

from typing import TYPE_CHECKING, Any

from app.connectors.notifications.messages import Message
from app.connectors.outbound.client import RemoteError
from app.domain.errors import Invalid

if TYPE_CHECKING:
    from apprise import NotifyBase


def service(url: str) -> NotifyBase:
    # Apprise takes a second to load its services, and most installations use none.
    from apprise import Apprise, AppriseAsset

    asset = AppriseAsset(app_id="Tamiz", app_desc="Tamiz", app_url="", image_url_mask="", image_url_logo="")
    found: Any = Apprise.instantiate(url, asset=asset)
    if found is None:
        raise Invalid(
            "to: give a mail address, the webhook address of Slack or Discord, or an Apprise URL such as "
            "ntfys://ntfy.example/topic.",
            field="to",
        )
    if found.service_name == "Discord":
        # A headline with @everyone in it must ping nobody.
        found.parse = False
    return found  # type: ignore[no-any-return]


def fits(to: NotifyBase, message: Message) -> bool:
    """Some services count bytes, and some put the subject in the body."""
    return len(f"{message.subject}\r\n{message.text}".encode()) <= to.body_maxlen


def send(to: NotifyBase, message: Message, seconds: float) -> None:
    from apprise import Apprise, OverflowMode

    to.overflow_mode, to.socket_read_timeout = OverflowMode.SPLIT, seconds
    with Apprise(to).notify(message.text, message.subject, body_format="text") as result:
        if not result:
            cause = next((entry.message for entry in result.logs()), "It gave no reason.")
            raise RemoteError(f"{to.service_name} did not take the message. {cause[:300]}")
