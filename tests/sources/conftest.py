import pytest

from tests.feed_server import LOOPBACK


@pytest.fixture
def api(open_api):
    return open_api(allowed_networks=LOOPBACK)
