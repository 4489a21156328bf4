"""The check alone: nothing here opens a connection."""

from ipaddress import ip_address, ip_network

import pytest

from app.connectors.outbound.addresses import is_allowed
from app.domain.remotes import origin, web_url
from app.settings import Settings

REFUSED = """
    127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.100
    198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%1 fc00::1 fd12::1 fec0::1 ff0e::1
    ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2001::1
"""


def test_only_public_addresses_are_allowed():
    assert [address for address in REFUSED.split() if is_allowed(ip_address(address), [])] == []
    for address in "93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::93.184.216.34":
        assert is_allowed(ip_address(address), [])


def test_the_setting_opens_its_networks_and_no_others(monkeypatch):
    monkeypatch.setenv("TAMIZ_ALLOWED_NETWORKS", "10.1.0.0/16, fd12::/16")
    allowed = Settings().allowed_networks
    assert allowed == (ip_network("10.1.0.0/16"), ip_network("fd12::/16"))
    assert [a for a in REFUSED.split() if is_allowed(ip_address(a), allowed)] == ["10.1.2.3", "fd12::1"]


@pytest.mark.parametrize(
    "text",
    [
        *("", "example.org/feed", "file:///feed.xml", "ftp://example.org/", "javascript:alert(1)", "http://"),
        *("http://a b/", "http://example.org:99999/", "http://[::1", "http://a..b/", "http://xn--/"),
        f"http://{'a' * 64}.example/",
    ],
)
def test_other_than_whole_web_urls_are_refused(text):
    with pytest.raises(ValueError, match="http or https"):
        web_url(text)


def test_an_origin_holds_no_credential():
    assert origin(web_url(" HTTPS://ana:pw@News.example:8443/k3y?t=1#x ")) == "https://news.example:8443"
