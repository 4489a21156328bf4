"""Starting a review, deciding its papers and listing them."""

from collections.abc import Collection

from sqlalchemy import Connection

from app.domain.choices import PaperStatus
from app.domain.documents import Document, DocumentView
from app.domain.errors import Conflict, Forbidden, Invalid, Problem
from app.domain.keys import Caller
from app.domain.labels import Feedback
from app.domain.profiles import Profile, ProfileSettings, ProfileView, ReviewSettings
from app.domain.queries import DocumentFilter
from app.domain.reviews import Maybe, NewDecision, NewReview, PaperView
from app.domain.streams import StreamSettings
from app.domain.values import Page
from app.runtime.vector_cache import MAX_RANKED
from app.services import access, feedback, search, text_quota
from app.services import documents as document_service
from app.services import profiles as profile_service
from app.services import streams as stream_service
from app.services.review_state import ReviewState
from app.settings import Settings
from app.storage import documents, profiles, reviews, streams
from app.storage.database import Database

_RELEVANT = {"include": True, "exclude": False}


def start(
    database: Database, settings: Settings, caller: Caller, user: str | None, new: NewReview
) -> ProfileView:
    """Make a private stream and a profile on it. The colleagues may add files, and decide."""
    user, colleagues = caller.user(user), sorted(set(new.colleagues) - {caller.user(user)})
    with database.read() as connection:
        if streams.named(connection, user, new.id) or profiles.named(connection, user, [new.id]):
            raise Conflict(
                f"You have a profile or a stream called {new.id!r}. Choose another name.", field="id"
            )
    name, shared = f"{user}/{new.id}", StreamSettings(members=dict.fromkeys(colleagues, "writer"))
    stream_service.put(database, caller, name, user, shared, None, caller.quota(settings.user_streams))
    chosen = ProfileSettings(
        description=new.description, review=ReviewSettings(reviewers=1 + bool(colleagues))
    )
    changes = profile_service.Changes(chosen.model_dump(mode="json"), colleagues, name, None)
    try:
        return profile_service.put(
            database,
            caller,
            user,
            new.id,
            changes,
            caller.quota(settings.user_profiles),
            caller.quota(settings.user_text_megabytes),
        )
    except Problem:
        stream_service.delete(database, caller, name, user)
        raise


def _papers(state: ReviewState, stored: Collection[Document], viewer: str) -> list[PaperView]:
    return [
        PaperView(
            document=DocumentView.of(each),
            status=state.status(each.number),
            decisions=state.decisions(each.number, viewer),
        )
        for each in stored
    ]


def _check_settlement(
    connection: Connection, profile: Profile, reviewer: str, number: int, given: NewDecision
) -> None:
    if reviewer != profile.user:
        raise Forbidden(f"Only the review's owner settles a conflict. Ask {profile.user}.", field="settles")
    if given.decision == "maybe":
        raise Invalid("decision: settle a conflict with include or exclude.", field="decision")
    state = ReviewState(connection, profile)
    if state.status(number) != "conflict" and not ((own := state.own(number, reviewer)) and own.settled):
        raise Conflict("The reviewers do not disagree on this paper.", field="settles")


def decide(
    database: Database, caller: Caller, profile: Profile, given: NewDecision, megabytes: float | None
) -> None:
    """An include or an exclude is a label."""
    megabytes = megabytes if given.note or given.reason else None
    with (
        database.write(profile.stream) as connection,
        text_quota.on_notes(connection, caller.key.user, megabytes),
    ):
        reviewer = access.acting_user(connection, caller, profiles.current(connection, profile))
        number = document_service.named(
            connection, profile.stream, given.document, lambda: [profile.number]
        ).number
        if given.settles:
            _check_settlement(connection, profile, reviewer, number, given)
        label = Feedback(
            profile=profile.id,
            document=given.document,
            relevant=_RELEVANT.get(given.decision or ""),
            note=given.note or None,
            reason=(given.decision == "exclude" and given.reason) or None,
        )
        feedback.give_within(connection, profile, reviewer, label, settles=given.settles)
        reviews.delete_maybes(connection, profile=profile.number, document=number, user=reviewer)
        if given.decision == "maybe":
            reviews.save_maybe(connection, Maybe(profile.number, number, reviewer, given.note or None))
        if given.picked:
            reviews.forget_offers(connection, profile.number, [number])


def page(
    database: Database,
    caller: Caller,
    profile: Profile,
    status: PaperStatus | None,
    wanted: DocumentFilter,
    skip: int,
    limit: int,
) -> Page[PaperView]:
    """Those that were decided last come first."""
    numbers = search.latest(database, profile.stream, wanted, MAX_RANKED).tolist()
    with database.read() as connection:
        state, viewer = ReviewState(connection, profile), access.acting_user(connection, caller, profile)
        numbers = [number for number in numbers if status in (None, state.status(number))]
        numbers.sort(
            key=lambda number: -max((each.given_at for each in state.labels.get(number, ())), default=0)
        )
        some = numbers[skip : skip + limit]
        stored = documents.by_number(connection, some)
    items = _papers(state, [stored[number] for number in some if number in stored], viewer)
    return Page(items=items, cursor=str(skip + len(some)), more=skip + len(some) < len(numbers))
