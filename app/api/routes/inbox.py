from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api import cookie, routing
from app.api.dependencies import NamedUser, TheCaller, TheDatabase, TheIngestor, TheSettings, WritableStream
from app.api.routing import FILE_BODY, needs
from app.api.schemas.inbox import SignedIn, UploadQuery
from app.connectors.files import uploads
from app.connectors.files.uploads import FileResult

router = routing.router("inbox")


@router.post("/sign-in", openapi_extra=needs("user"))
async def sign_in(request: Request, response: Response) -> SignedIn:
    """Trade the request's key for a cookie and a token, so that a browser need not keep the key."""
    return SignedIn(token=cookie.give(request, response))


@router.delete("/sign-in", status_code=204)
async def sign_out(request: Request, response: Response) -> None:
    cookie.take_back(request, response)


@router.post("/files", openapi_extra=FILE_BODY)
async def post_file(
    request: Request,
    database: TheDatabase,
    ingestor: TheIngestor,
    settings: TheSettings,
    caller: TheCaller,
    stream: WritableStream,
    query: Annotated[UploadQuery, Depends()],
    user: NamedUser = None,
) -> FileResult:
    """Import one file, with the formats and the options of `tamiz import`. The body is the file."""
    content, quota = await request.body(), caller.quota(settings.user_profiles)
    return await run_in_threadpool(
        uploads.add,
        database,
        ingestor,
        caller,
        stream,
        query.upload(),
        content,
        user=user,
        profile_quota=quota,
    )
