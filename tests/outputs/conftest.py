import pytest

from tests.mail_server import MailServer
from tests.sources.conftest import api

__all__ = ["api"]


@pytest.fixture
def mail():
    with MailServer() as running:
        yield running
