"""A real SMTP server on loopback."""

import email
import email.policy
import re
import time

from aiosmtpd.controller import Controller

from tests.services import free_port


class MailServer:
    def __init__(self, **options):
        self.mails, self.refusals, self.seconds = [], [], 0
        self._controller = Controller(self, "127.0.0.1", free_port(), server_hostname="test", **options)
        self._controller.ready_timeout = 60
        self.settings = {
            "smtp_url": f"smtp://127.0.0.1:{self._controller.port}",
            "mail_from": "Tamiz <tamiz@example.org>",
        }

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if self.refusals:
            return self.refusals.pop(0)
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        time.sleep(self.seconds)
        return "250 OK"

    def links(self, part):
        return links_in(self.mails[-1], part)

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()


def text_of(mail):
    return mail.get_body("plain").get_content()


def links_in(mail, part):
    return re.findall(rf"http://\S+/{part}/\S+", text_of(mail))
