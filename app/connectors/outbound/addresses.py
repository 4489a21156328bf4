"""Which addresses the service may connect to."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import httpx

from app.domain.errors import Invalid

Address = IPv4Address | IPv6Address
Networks = Sequence[IPv4Network | IPv6Network]

_NAT64 = IPv6Network("64:ff9b::/96")
# Python counts two anycast addresses in this block as global, but they lead to nearby routers.
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")


def _destination(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it stands for one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def is_allowed(address: Address, allowed: Networks) -> bool:
    address = _destination(address)
    if any(address in network for network in allowed):
        return True
    is_local = address.is_site_local if isinstance(address, IPv6Address) else address in _PROTOCOL_ASSIGNMENTS
    return address.is_global and not (is_local or address.is_multicast or address.is_reserved)


def resolve(host: str, allowed: Networks, *, look_up: bool = True) -> list[str]:
    """A host's addresses. Raises `Invalid` if any one of them is refused, and `OSError` if it has none."""
    found = socket.getaddrinfo(
        host, None, type=socket.SOCK_STREAM, flags=0 if look_up else socket.AI_NUMERICHOST
    )
    addresses = list(dict.fromkeys(str(place[0]) for *_, place in found))
    if not all(is_allowed(ip_address(address), allowed) for address in addresses):
        remedy = "To allow it, add its network to TAMIZ_ALLOWED_NETWORKS."
        raise Invalid(f"{host} is not a public address. {remedy}", field="url")
    return addresses


def check(url: str, allowed: Networks, *, look_up: bool = True) -> None:
    """Refuse a URL early, where that can be told. What counts is the check at each connection."""
    with suppress(OSError):
        resolve(httpx.URL(url).raw_host.decode(), allowed, look_up=look_up)
