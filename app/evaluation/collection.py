"""A labelled file as distinct documents, in the order of a stream, with each topic's ground truth."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from app.connectors.files.records import Record
from app.domain.content import Content, Readable, as_bytes, keys_of, with_html
from app.domain.plurals import counted
from app.evaluation.plan import EvaluationError, Order
from app.runtime.vectorizer import Embed, read_documents
from core.arrays import Flags, Ints
from core.vectors import Documents

UNNAMED_TOPIC = "relevant"


class Truth(NamedTuple):
    """By document. One that is not `judged` is in the stream, but is neither trained on nor measured."""

    relevant: Flags
    judged: Flags


@dataclass(frozen=True)
class Collection:
    contents: list[Content]
    keys: Ints
    order: Order
    answers: dict[str, dict[int, bool]]
    """By topic, the yes or no for some documents."""
    members: dict[str, set[int]]
    """By topic, the documents that carry its name. All others are irrelevant to it."""
    embed: Embed | None = None

    @cached_property
    def documents(self) -> Documents:
        """Without their metadata, which may hold the very topics that are to be found."""
        return read_documents([Readable(*content) for content in self.contents], self.embed)

    def __len__(self) -> int:
        return len(self.contents)

    def topics(self) -> list[str]:
        """Those with the most relevant documents first."""
        sizes = {topic: len(rows) for topic, rows in self.members.items()}
        sizes |= {topic: sum(answers.values()) for topic, answers in self.answers.items()}
        return sorted(sizes, key=lambda topic: (-sizes[topic], topic))

    def canonical_name(self, topic: str) -> str:
        """A topic's name as the file first writes it: case makes no difference."""
        alike = (name for name in self.members if name.casefold() == topic.casefold())
        return topic if topic in self.answers else next(alike, topic)

    def truth(self, topic: str) -> Truth:
        relevant, judged = np.zeros(len(self), bool), np.full(len(self), topic in self.members)
        relevant[list(self.members.get(topic, ()))] = True
        answers = self.answers.get(topic, {})
        relevant[list(answers)], judged[list(answers)] = list(answers.values()), True
        return Truth(relevant, judged)


def shuffle_keys(keys: Ints) -> Ints:
    """Sort keys for a random order that can be repeated. The space samples by the high bits, so not those."""
    return keys % 2**32


def collect(records: Iterable[Record], order: Order | None = None) -> Collection:
    """Merge duplicates, which would leak from training into testing. On one topic the last answer wins.

    Without an `order`, documents go by date if all have one, and otherwise at random: files are often sorted
    by label, and no stream is.
    """
    copies: defaultdict[Content, list[Record]] = defaultdict(list)
    for record in records:
        title, text = (" ".join(field.split()) for field in with_html(record.title, record.text, record.html))
        copies[title, text].append(record)
    if not copies:
        raise EvaluationError("it holds no documents that could be read")
    contents = list(copies)
    keys = keys_of(as_bytes(contents))
    dates = [first.published.timestamp() for first, *_ in copies.values() if first.published]
    undated = len(contents) - len(dates)
    order = order or (Order.RANDOM if undated else Order.DATE)
    if order is Order.DATE and undated:
        some = counted(undated, "document has", "documents have")
        raise EvaluationError(f"{some} no date; give --order file or --order random")
    by = {
        Order.DATE: [shuffle_keys(keys), np.array(dates)],
        Order.FILE: [np.arange(len(keys))],
        Order.RANDOM: [shuffle_keys(keys)],
    }
    rows = np.lexsort(by[order])
    contents = [contents[row] for row in rows]
    answers: defaultdict[str, dict[int, bool]] = defaultdict(dict)
    members: defaultdict[str, set[int]] = defaultdict(set)
    spellings: dict[str, str] = {}
    for row, content in enumerate(contents):
        for record in copies[content]:
            if record.relevant is not None:
                answers[record.profile or UNNAMED_TOPIC][row] = record.relevant
            for topic in record.topics:
                members[spellings.setdefault(topic.casefold(), topic)].add(row)
    return Collection(contents, keys[rows], order, dict(answers), dict(members))
