from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api import cookie, routing
from app.api.dependencies import NamedUser, TheCaller, TheDatabase, TheIngestor, WritableStream
from app.api.routing import FILE_BODY, needs
from app.api.schemas.inbox import SignedIn
from app.connectors.files import uploads
from app.connectors.files.uploads import FileResult
from app.domain.values import Name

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
    caller: TheCaller,
    stream: WritableStream,
    name: Annotated[
        str, Query(min_length=1, max_length=500, description="It tells the format.", examples=["news.csv"])
    ],
    profile: Annotated[Name | None, Query(description="The profile that the file's labels teach.")] = None,
    user: NamedUser = None,
) -> FileResult:
    """Add the documents of one file, in any format that `tamiz import` reads. The body is the file."""
    content = await request.body()
    return await run_in_threadpool(
        uploads.add, database, ingestor, caller, stream, name, content, profile=profile, user=user
    )
