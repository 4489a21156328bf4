"""A browser holds its key in two halves, each of which is useless without the other.

One is an HttpOnly cookie, which no script can read. The other is a token that the inbox keeps for its own
origin and sends in a header, which no other origin can set. So a forged request is never signed in, even from
another port of the same host, where SameSite does not help; and a server on such a port, which browsers do
send the cookie to, learns nothing from it.
"""

import secrets
from typing import Any

from fastapi import Request, Response
from starlette.datastructures import Headers
from starlette.requests import cookie_parser

from app.domain.errors import Unauthorized

TOKEN_HEADER = "Tamiz-Token"
LIFE_SECONDS = 90 * 24 * 3600


def _name(headers: Headers) -> str:
    """Cookies know no ports, and two installations on one host must not sign each other out."""
    port = headers.get("host", "").rpartition(":")[2]
    return f"tamiz_{port}" if port.isascii() and port.isdigit() else "tamiz"


def _flags(request: Request) -> dict[str, Any]:
    # Behind a proxy that ends TLS, only the browser knows the scheme.
    secure = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:")
    # With no path, the cookie goes to /v1 alone, under whichever prefix a proxy adds.
    return {"httponly": True, "samesite": "strict", "secure": secure, "path": None}


def _xor(one: bytes, other: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(one, other, strict=True))


def presented_key(headers: Headers) -> str:
    """The key that a request comes with: as a bearer's, or else in its two halves."""
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return secret.strip()
    if TOKEN_HEADER not in headers or headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise Unauthorized("Send the header `Authorization: Bearer KEY`.", field="Authorization")
    try:
        half = cookie_parser(headers.get("cookie", ""))[_name(headers)]
        return _xor(bytes.fromhex(half), bytes.fromhex(headers[TOKEN_HEADER])).decode()
    except (KeyError, ValueError) as error:
        raise Unauthorized("This browser is not signed in. Sign in again.", field=TOKEN_HEADER) from error


def give(request: Request, response: Response) -> str:
    """Put one half of the request's key in the cookie, and return the other."""
    key = presented_key(request.headers).encode()
    token = secrets.token_bytes(len(key))
    response.set_cookie(_name(request.headers), _xor(key, token).hex(), LIFE_SECONDS, **_flags(request))
    response.headers["Cache-Control"] = "no-store"
    return token.hex()


def take_back(request: Request, response: Response) -> None:
    response.delete_cookie(_name(request.headers), **_flags(request))
