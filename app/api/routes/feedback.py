from fastapi import Response

from app.api import dependencies
from app.api.dependencies import (
    After,
    Limit,
    NamedUser,
    ProfileId,
    TheCaller,
    TheEngine,
    TheUser,
    accepted,
    batch_reply,
    json_reply,
    needs,
    position,
)
from app.api.schemas.feedback import FeedbackBatchIn, FeedbackBatchOut, FeedbackIn, LabelOut, ListedLabel
from app.domain.values import Page
from app.services import feedback

router = dependencies.router("feedback")


@router.post("/feedback", response_model=LabelOut, openapi_extra=needs("user"))
def post_feedback(
    engine: TheEngine, caller: TheCaller, given: FeedbackIn, user: NamedUser = None
) -> Response:
    """Label a document. Every request that starts after the reply sees the effect."""
    return json_reply(feedback.give_one(engine, caller, caller.user(user), given).model_dump(mode="json"))


@router.post("/feedback/batch", response_model=FeedbackBatchOut, openapi_extra=needs("user"))
def post_feedback_batch(
    engine: TheEngine, caller: TheCaller, batch: FeedbackBatchIn, user: NamedUser = None
) -> Response:
    """Give many labels in one commit. The last word on a profile and a document wins."""
    results = feedback.give(engine, caller, caller.user(batch.user or user), batch.feedback)
    return batch_reply(results, (label.model_dump(mode="json") for label in accepted(results)))


@router.get("/profiles/{id}/labels", openapi_extra=needs("user"))
def list_labels(
    engine: TheEngine,
    user: TheUser,
    id: ProfileId,
    after: After = None,
    limit: Limit = 100,
    full: bool = False,
) -> Page[ListedLabel]:
    """A profile's labels, in the order that their documents arrived."""
    return feedback.page(engine, user, id, position(after), limit, full=full)
