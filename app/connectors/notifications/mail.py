"""Send a message through the installation's SMTP server."""

import smtplib
import ssl
from contextlib import closing, suppress
from email.errors import MessageError
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, parseaddr
from urllib.parse import unquote, urlsplit

from app.connectors.notifications.messages import Message
from app.connectors.outbound.client import RemoteError, connection_error_message
from app.connectors.templates import TEMPLATES
from app.domain.errors import Invalid
from app.settings import Settings

NOT_SET_UP = "This Tamiz cannot send mail. An admin can set TAMIZ_SMTP_URL."
MAX_ADDRESS_LENGTH = 254
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# Folding would turn a long List-Unsubscribe into encoded words, which no mail program reads.
_POLICY = SMTP.clone(cte_type="7bit")
_UNFOLDED = _POLICY.clone(refold_source="none")


def checked_address(text: str) -> str:
    """One plain address."""
    with suppress(ValueError, MessageError, IndexError, AttributeError):
        address = Address(addr_spec=text)
        found = f"{address.username}@{address.domain.encode('idna').decode()}"
        if found.isascii() and len(found) <= MAX_ADDRESS_LENGTH and parseaddr(found) == ("", found):
            return found
    raise Invalid("to: give one mail address, such as reader@example.org.", field="to")


def _composed(sender: str, to: str, message: Message, stop_url: str | None) -> EmailMessage:
    mail = EmailMessage(_POLICY)
    mail["From"], mail["To"], mail["Subject"], mail["Date"] = sender, to, message.subject, formatdate()
    mail["Message-ID"] = f"<{message.id}@{parseaddr(sender)[1].rpartition('@')[2]}>"
    mail["Auto-Submitted"] = "auto-generated"
    if stop_url:
        mail.set_raw("List-Unsubscribe", f"<{stop_url}&action=stop>")
        mail["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    mail.set_content(message.text + (f"\n\nStop these mails: {stop_url}" if stop_url else ""))
    html = TEMPLATES.get_template("mail.html").render(message=message, stop=stop_url)
    mail.add_alternative(html, subtype="html")
    return mail


def _deliver(url: str, seconds: float, sender: str, to: str, content: bytes) -> None:
    server, tls = urlsplit(url), ssl.create_default_context()
    host, is_secure = server.hostname or "", server.scheme == "smtps"
    opened = (
        smtplib.SMTP_SSL(host, server.port or 465, timeout=seconds, context=tls)
        if is_secure
        else smtplib.SMTP(host, server.port or 587, timeout=seconds)
    )
    with closing(opened) as smtp:
        smtp.ehlo_or_helo_if_needed()
        if not is_secure and host not in _LOOPBACK:
            if smtp.has_extn("starttls"):
                smtp.starttls(context=tls)
            elif server.username:
                raise RemoteError("The mail server offers no encryption, so the password was not sent.")
        if server.username:
            smtp.login(unquote(server.username), unquote(server.password or ""))
        smtp.sendmail(sender, [to], content)
        # The mail is taken by now, so a failure here must not have it sent again.
        with suppress(OSError):
            smtp.quit()


def send(settings: Settings, to: str, message: Message, stop_url: str | None) -> None:
    if not (settings.smtp_url and settings.mail_from):
        raise RemoteError(NOT_SET_UP)
    content = _composed(settings.mail_from, to, message, stop_url).as_bytes(policy=_UNFOLDED)
    url, sender = settings.smtp_url.get_secret_value(), parseaddr(settings.mail_from)[1]
    try:
        _deliver(url, settings.outbound_seconds, sender, to, content)
    except smtplib.SMTPRecipientsRefused as error:
        code = error.recipients[to][0]
        raise RemoteError(
            f"The mail server refused this address, with code {code}.", gone=code >= 500
        ) from error
    except smtplib.SMTPAuthenticationError as error:
        raise RemoteError("The mail server refused Tamiz's user name or password.") from error
    except smtplib.SMTPResponseException as error:
        raise RemoteError(f"The mail server refused the message, with code {error.smtp_code}.") from error
    except OSError as error:
        raise RemoteError(f"Could not reach the mail server. {connection_error_message(error)}") from error
