"""Serve the inbox's one page and its files. They hold no data, so they need no key."""

from pathlib import Path

import xxhash
from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from jinja2 import Template

from app.domain.errors import NotFound

STATIC = Path(__file__).with_name("static")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: http: https:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    # The browser reads no string as markup, but for what article.js parses into an inert document.
    "require-trusted-types-for 'script'; trusted-types article"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_UNCHANGING = _HEADERS | {"Cache-Control": "max-age=31536000, immutable"}
# Some systems' own tables call .js plain text, which a browser will not run.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {
    path.relative_to(STATIC).as_posix(): path.read_bytes()
    for path in sorted(STATIC.rglob("*"))
    if path.suffix in _TYPES
}
# The files' addresses change with their content, so a browser keeps them, and old modules never meet new.
_VERSION = xxhash.xxh3_64_hexdigest(b"".join(_FILES.values()))
_PAGE = Template((STATIC / "index.html").read_text()).render(
    static=f"static/{_VERSION}", modules=[name for name in _FILES if name.endswith(".js")]
)

router = APIRouter(include_in_schema=False)


@router.get("/static/{version}/{name:path}")
async def get_static_file(version: str, name: str) -> Response:
    """While replicas are being upgraded, one may be asked for another's version."""
    if name not in _FILES:
        raise NotFound("The inbox has no such file. It starts at /.", field="url")
    headers = _UNCHANGING if version == _VERSION else _HEADERS
    return Response(_FILES[name], media_type=_TYPES[Path(name).suffix], headers=headers)


@router.get("/")
async def get_inbox() -> Response:
    return HTMLResponse(_PAGE, headers=_HEADERS)
