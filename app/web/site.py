"""Serve the inbox's one page and its files. They hold no data, so they need no key."""

from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from app.domain.errors import NotFound

STATIC = Path(__file__).with_name("static")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' http: https:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    # The browser reads no string as markup, but for what article.js parses into an inert document.
    "require-trusted-types-for 'script'; trusted-types article"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # After an upgrade, old modules must not meet new ones.
    "Cache-Control": "no-cache",
}
# Some systems' own tables call .js plain text, which a browser will not run.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.suffix in _TYPES}

router = APIRouter(include_in_schema=False)


@router.get("/static/{name:path}")
async def get_static_file(name: str) -> Response:
    if (path := _FILES.get(name)) is None:
        raise NotFound("The inbox has no such file. It starts at /.", field="url")
    return FileResponse(path, media_type=_TYPES[path.suffix], headers=_HEADERS)


@router.get("/")
async def get_inbox() -> Response:
    return await get_static_file("index.html")
