"""What a notification says, as plain text and as HTML."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from app.connectors.atom import links, votes
from app.domain.articles import link
from app.domain.documents import Document, headline
from app.domain.notifications import Notification, Timing
from app.domain.outputs import id_hash
from app.domain.remotes import web_url

MAX_TITLE_LENGTH = 200
EXCERPT_LENGTH = 300


class Story(NamedTuple):
    document_id: str
    title: str
    excerpt: str
    byline: str
    url: str | None
    like: str
    dislike: str

    @property
    def lines(self) -> list[str]:
        # Chat services read `[words](address)` as a link even in plain text.
        words = [text.replace("](", "] (") for text in (self.title, self.byline, self.url or "")]
        return [*filter(None, words), f"👍 {self.like}", f"👎 {self.dislike}"]


def _one_line(text: str, length: int) -> str:
    return " ".join(text[:length].split()) + "…" * (len(text) > length)


def story(notification: Notification, document: Document, score: float) -> Story:
    like, dislike = (
        votes.link(notification.base_url, links.of_notification(notification), document.id, verdict)
        for verdict in votes.OFFERED
    )
    return Story(
        document.id,
        _one_line(headline(document.title, document.text), MAX_TITLE_LENGTH),
        _one_line(document.text, EXCERPT_LENGTH) if document.title else "",
        " · ".join(filter(None, [_one_line(document.source or "", 100), f"{score:.0%}"])),
        web_url(url) if (url := link("", document.url or "")) else None,
        like,
        dislike,
    )


class Message(NamedTuple):
    id: str
    """The same on every attempt."""
    subject: str
    stories: Sequence[Story]
    note: str
    link: str
    """Where the note leads."""

    @property
    def text(self) -> str:
        parts = ["\n".join(each.lines) for each in self.stories]
        return "\n\n".join([*parts, f"{self.note} {self.link}"])


def subscription_url(notification: Notification) -> str:
    """The page at which the recipient confirms or stops it."""
    query = urlencode({"proof": links.proof(links.of_notification(notification), "")})
    return f"{notification.base_url}/subscription/{notification.id}?{query}"


def in_words(timing: Timing) -> str:
    if timing.every == "match":
        return "each match as it arrives"
    day = "day" if timing.every == "day" else timing.weekday.capitalize()
    stories = "story" if timing.size == 1 else f"{timing.size} stories"
    return f"the best {stories} every {day} at {timing.hour}:00 ({timing.timezone})"


def greeting(notification: Notification, profile: str) -> Message:
    """The first message. To an address that is not confirmed, it says nothing that a user wrote."""
    id, what = f"{notification.id}.first", in_words(Timing(**notification.timing))
    if notification.confirmed:
        return Message(id, f"Tamiz: {profile}", [], f"Tamiz will send {what}.", f"{notification.base_url}/")
    note = f"Someone asked Tamiz to send {what} to this address. Nothing more is sent unless you confirm it:"
    return Message(id, "Confirm your mail from Tamiz", [], note, subscription_url(notification))


def of_stories(notification: Notification, profile: str, stories: Sequence[Story], first: int) -> Message:
    """`first` is the arrival of the first story."""
    rest = f" and {len(stories) - 1} more" * (len(stories) > 1)
    note = f"{notification.left_out:,} more in your inbox:" if notification.left_out else "Your inbox:"
    subject = f"{profile}: {_one_line(stories[0].title, 80)}{rest}".replace("](", "] (")
    id = f"{notification.id}.{first}.{id_hash(stories[0].document_id)}"
    return Message(id, subject, stories, note, f"{notification.base_url}/")
