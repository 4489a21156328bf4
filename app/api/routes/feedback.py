from fastapi import Response

from app.api import routing
from app.api.dependencies import (
    After,
    Limit,
    NamedUser,
    TheCaller,
    TheDatabase,
    TheFilter,
    TheProfile,
    TheRuntimes,
    TheSettings,
    position,
)
from app.api.routing import accepted, batch_reply, json_reply, needs
from app.api.schemas.feedback import FeedbackBatchIn, FeedbackBatchOut
from app.domain.errors import Problem
from app.domain.labels import Feedback, LabelView, ListedLabel
from app.domain.values import Page
from app.services import feedback, label_lists

router = routing.router("feedback")


@router.post("/feedback", response_model=LabelView, openapi_extra=needs("user"))
def post_feedback(
    database: TheDatabase,
    runtimes: TheRuntimes,
    settings: TheSettings,
    caller: TheCaller,
    given: Feedback,
    user: NamedUser = None,
) -> Response:
    """Label a document. Every request that starts after the reply sees the effect."""
    megabytes = caller.quota(settings.user_text_megabytes)
    (label,) = feedback.give(database, caller, user, [given], megabytes, runtimes)
    if isinstance(label, Problem):
        raise label
    return json_reply(label.model_dump(mode="json"))


@router.post("/feedback/batch", response_model=FeedbackBatchOut, openapi_extra=needs("user"))
def post_feedback_batch(
    database: TheDatabase,
    runtimes: TheRuntimes,
    settings: TheSettings,
    caller: TheCaller,
    batch: FeedbackBatchIn,
    user: NamedUser = None,
) -> Response:
    """Give many labels in one commit. A person's last word on a document wins."""
    megabytes = caller.quota(settings.user_text_megabytes)
    results = feedback.give(database, caller, batch.user or user, batch.feedback, megabytes, runtimes)
    return batch_reply(results, (label.model_dump(mode="json") for label in accepted(results)))


@router.get("/profiles/{id}/labels", openapi_extra=needs("user"))
def list_labels(
    database: TheDatabase,
    caller: TheCaller,
    profile: TheProfile,
    wanted: TheFilter,
    after: After = None,
    limit: Limit = 100,
    full: bool = False,
) -> Page[ListedLabel]:
    """A profile's labels, in the order that their documents arrived."""
    return label_lists.page(database, caller, profile, position(after), limit, wanted, full=full)
