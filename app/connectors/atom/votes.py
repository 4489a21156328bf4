"""The page behind an Atom entry's like and dislike links."""

from typing import Literal
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader
from pydantic import BaseModel

from app.api.schemas.feedback import FeedbackIn
from app.connectors.atom import links
from app.domain.errors import NotFound, Problem
from app.runtime.stream import Engine
from app.services import documents as archive
from app.services import feedback
from app.services.auth import Caller
from app.storage import labels
from app.storage.keys import Key
from app.storage.outputs import AtomFeed

Choice = Literal["like", "dislike", "undo"]

OFFERED: tuple[Choice, Choice] = "like", "dislike"
_RELEVANT = {"like": True, "dislike": False, "undo": None}
_PAGE = Environment(loader=PackageLoader("app.connectors.atom", "."), autoescape=True).get_template(
    "vote.html"
)


class Ballot(BaseModel):
    """The query of a vote link."""

    document: str
    proof: str
    verdict: Choice

    def query(self, verdict: Choice) -> str:
        return f"?{urlencode(dict(self) | {'verdict': verdict})}"


def link(base_url: str, feed: AtomFeed, document: str, verdict: Choice) -> str:
    ballot = Ballot(document=document, proof=links.proof(feed, document), verdict=verdict)
    return f"{base_url}/vote/{feed.id}{ballot.query(verdict)}"


def page(engine: Engine, id: str, ballot: Ballot) -> str:
    """Shows how the label stands, and changes nothing: readers and mail scanners fetch links unasked."""
    with engine.database.read() as connection:
        profile = links.to_vote(connection, id, ballot.document, ballot.proof).profile
        try:
            document = archive.named(connection, ballot.document)
        except NotFound as error:
            raise NotFound("This document is no longer stored, so it takes no votes.") from error
        given = labels.of_pairs(connection, [profile.number], [document.number]).values()
    label = next((label.relevant for label in given if not label.set_aside), None)
    return _PAGE.render(profile=profile.id, document=document, ballot=ballot, label=label)


def cast(engine: Engine, id: str, ballot: Ballot) -> str:
    with engine.database.read() as connection:
        feed, profile = links.to_vote(connection, id, ballot.document, ballot.proof)
    voter = Caller(Key(feed.id, feed.digest, feed.name, profile.user, ["user"], False, feed.created_at))
    given = FeedbackIn(profile=profile.id, document=ballot.document, relevant=_RELEVANT[ballot.verdict])
    # If the document has gone, the page says so in a reader's words.
    feedback.give(engine, voter, profile.user, [given])
    return page(engine, id, ballot)


def refusal(problem: Problem) -> str:
    return _PAGE.render(problem=problem.detail)
