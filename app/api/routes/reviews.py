from typing import Annotated

from fastapi import Query, Response

from app.api import routing
from app.api.dependencies import (
    After,
    Limit,
    NamedUser,
    TheCaller,
    TheDatabase,
    TheFilter,
    TheIngestor,
    TheProfile,
    TheSettings,
    position,
)
from app.api.routes.exports import FILE_REPLY, file_reply
from app.api.routing import needs
from app.connectors.files import prisma, review_files
from app.domain.choices import PaperStatus
from app.domain.documents import DocumentView
from app.domain.profiles import ProfileView
from app.domain.reviews import Merge, NewDecision, NewReview, PaperView, Report, Review, ReviewFormat, Split
from app.domain.values import Page
from app.services import merges, review_progress, reviews

router = routing.router("reviews")

SVG = "image/svg+xml"
Recall = Annotated[float, Query(ge=0.5, le=1, description="The share of the relevant papers to find.")]
Confidence = Annotated[float, Query(ge=0.5, lt=1)]


@router.post("/reviews", status_code=201, openapi_extra=needs("user"))
def start_review(
    database: TheDatabase, settings: TheSettings, caller: TheCaller, new: NewReview, user: NamedUser = None
) -> ProfileView:
    """Make a private stream, and on it a profile that is a review. Import the search's exports next."""
    return reviews.start(database, settings, caller, user, new)


@router.get("/profiles/{id}/review", openapi_extra=needs("user"))
def get_review(
    database: TheDatabase,
    caller: TheCaller,
    profile: TheProfile,
    recall: Recall = 0.95,
    confidence: Confidence = 0.95,
) -> Review:
    """How much of the profile's stream is screened, and whether it is safe to stop."""
    return review_progress.review(database, caller, profile, recall, confidence)


@router.post("/profiles/{id}/review/decisions", status_code=204, openapi_extra=needs("user"))
def decide_paper(
    database: TheDatabase, settings: TheSettings, caller: TheCaller, profile: TheProfile, given: NewDecision
) -> None:
    """Include a paper, exclude it or put it off. The profile's queue gives the next."""
    reviews.decide(database, caller, profile, given, caller.quota(settings.user_text_megabytes))


@router.get("/profiles/{id}/review/papers", openapi_extra=needs("user"))
def list_papers(
    database: TheDatabase,
    caller: TheCaller,
    profile: TheProfile,
    wanted: TheFilter,
    status: PaperStatus | None = None,
    after: After = None,
    limit: Limit = 20,
) -> Page[PaperView]:
    """Papers with their decisions, those decided last first."""
    return reviews.page(database, caller, profile, status, wanted, position(after), limit)


@router.get("/profiles/{id}/review/duplicates", openapi_extra=needs("user"))
def list_duplicates(
    database: TheDatabase, caller: TheCaller, profile: TheProfile, after: After = None, limit: Limit = 20
) -> Page[Merge]:
    """The papers that came as several records."""
    return merges.page(database, caller, profile, position(after), limit)


@router.post("/profiles/{id}/review/duplicates/split", openapi_extra=needs("user"))
def split_duplicate(
    database: TheDatabase, ingestor: TheIngestor, caller: TheCaller, profile: TheProfile, wanted: Split
) -> DocumentView:
    """Undo one merge. The record becomes a paper of its own, which is given."""
    return merges.split(database, ingestor, caller, profile, wanted)


@router.get("/profiles/{id}/review/report", openapi_extra=needs("user"))
def get_review_report(
    database: TheDatabase,
    caller: TheCaller,
    profile: TheProfile,
    recall: Recall = 0.95,
    confidence: Confidence = 0.95,
) -> Report:
    return review_progress.report(database, caller, profile, recall, confidence)


@router.get(
    "/profiles/{id}/review/diagram",
    response_class=Response,
    responses={200: {"content": {SVG: {}}}},
    openapi_extra=needs("user"),
)
def get_review_diagram(database: TheDatabase, caller: TheCaller, profile: TheProfile) -> Response:
    """The report as a PRISMA 2020 flow diagram."""
    return Response(prisma.diagram(get_review_report(database, caller, profile)), media_type=SVG)


@router.get("/profiles/{id}/review/export", **FILE_REPLY)
def export_review(
    database: TheDatabase,
    caller: TheCaller,
    profile: TheProfile,
    format: ReviewFormat = "csv",
    status: PaperStatus | None = None,
) -> Response:
    """Every paper with its outcome, or those of one status."""
    return file_reply(review_files.decisions(database, caller, profile, format, status), "decisions", format)
