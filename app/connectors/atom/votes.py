"""The page behind an Atom entry's like and dislike links."""

from typing import Literal
from urllib.parse import urlencode

from pydantic import BaseModel

from app.connectors.atom import links
from app.connectors.templates import TEMPLATES
from app.domain.errors import NotFound, Problem
from app.domain.labels import Feedback
from app.domain.outputs import AtomFeed
from app.services import documents as document_service
from app.services import feedback
from app.storage import labels
from app.storage.database import Database

Choice = Literal["like", "dislike", "undo"]

OFFERED: tuple[Choice, Choice] = "like", "dislike"
_RELEVANT = {"like": True, "dislike": False, "undo": None}


class VoteLink(BaseModel):
    """The query of a vote link."""

    document: str
    proof: str
    verdict: Choice

    def query(self, verdict: Choice) -> str:
        return f"?{urlencode(dict(self) | {'verdict': verdict})}"


def link(base_url: str, feed: AtomFeed, document: str, verdict: Choice) -> str:
    vote = VoteLink(document=document, proof=links.proof(feed, document), verdict=verdict)
    return f"{base_url}/vote/{feed.id}{vote.query(verdict)}"


def page(database: Database, id: str, vote: VoteLink) -> str:
    """Shows how the label stands, and changes nothing: readers and mail scanners fetch links unasked."""
    with database.read() as connection:
        feed, profile = links.to_vote(connection, id, vote.document, vote.proof)
        try:
            document = document_service.named(
                connection, profile.stream, vote.document, lambda: [profile.number]
            )
        except NotFound as error:
            raise NotFound("This document is no longer stored, so it takes no votes.") from error
        given = labels.of_pairs(connection, [profile.number], [document.number])
    own = given[profile.number, document.number].get(feed.user)
    label = own.relevant if own and not own.set_aside and own.weight == 1 else None
    return TEMPLATES.get_template("vote.html").render(
        profile=profile.id, document=document, vote=vote, label=label
    )


def cast(database: Database, id: str, vote: VoteLink) -> str:
    with database.read() as connection:
        grant = links.to_vote(connection, id, vote.document, vote.proof)
    given = Feedback(profile=grant.profile.id, document=vote.document, relevant=_RELEVANT[vote.verdict])
    # If the document has gone, the page says so in a reader's words.
    feedback.give(database, grant.caller, grant.profile.user, [given])
    return page(database, id, vote)


def refusal(problem: Problem) -> str:
    return TEMPLATES.get_template("page.html").render(problem=problem.detail)
