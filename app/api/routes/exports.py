from collections.abc import Iterable
from itertools import batched
from typing import Any, Literal

from fastapi import Response
from fastapi.responses import StreamingResponse

from app.api import routing
from app.api.dependencies import TheCaller, TheDatabase, TheFilter, TheProfile
from app.api.routing import needs
from app.connectors.files import downloads
from app.connectors.files.rows import Format
from app.connectors.files.writers import write_rows

router = routing.router("outputs")

MEDIA_TYPES = {"csv": "text/csv", "ris": "application/x-research-info-systems", "jsonl": "application/jsonl"}
FILE_REPLY: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}},
    "openapi_extra": needs("user"),
}


def file_reply(pieces: Iterable[bytes], name: str, format: str) -> Response:
    # Each piece of a streamed reply costs a call to the thread pool.
    joined = map(b"".join, batched(pieces, 500))
    headers = {"Content-Disposition": f'attachment; filename="{name}.{format}"'}
    return StreamingResponse(joined, media_type=MEDIA_TYPES[format], headers=headers)


@router.get("/profiles/{id}/export", **FILE_REPLY)
def export_profile_list(
    database: TheDatabase,
    caller: TheCaller,
    profile: TheProfile,
    wanted: TheFilter,
    list: Literal["matches", "labels"] = "matches",
    format: Literal["csv", "ris", "jsonl"] = "csv",
) -> Response:
    """All of a profile's matches or labelled documents, as a file."""
    rows = downloads.match_rows if list == "matches" else downloads.label_rows
    return file_reply(write_rows(rows(database, caller, profile, wanted), Format(format)), list, format)
