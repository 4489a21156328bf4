"""Random streams drawn from a corpus, so that the fit sees many sizes, lengths and mixes of topics."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress

import numpy as np

from app.connectors.files.records import Record
from app.domain.content import Content
from benchmarks import interests
from benchmarks.corpora import REVIEWS, family_of
from benchmarks.interests import Interest
from core.arrays import Ints
from core.features.fields import field_rows, fields_of
from core.rows import Rows
from core.space import FIRST_SPACE

SHARES = {
    "reuters21578": 0.26,
    "20newsgroups": 0.3,
    "chinese": 0.09,
    "spanish": 0.06,
    "swedish": 0.04,
    "spanish-sib200": 0.07,
    "swedish-sib200": 0.07,
    "screening-antipsychotics": 0.04,
    "screening-calcium-blockers": 0.04,
    "screening-depression-models": 0.04,
}
"""How often each corpus is drawn."""
ONE_SENTENCE_SHARES = {
    "reuters21578": 0.1,
    "20newsgroups": 0.05,
    "chinese": 0.3,
    "spanish": 0.3,
    "swedish": 0.3,
}
"""How often its documents are cut to one sentence."""
TEST_SIZE = 1500
_SENTENCE = re.compile(r"(?<=[.!?] )[^\W\da-z][^.!?@>|]{60,240}[.!?](?= )|(?<=。)[^。]{20,80}。")


@dataclass(frozen=True)
class RandomStream:
    corpora: frozenset[str]
    is_specialist: bool
    """Whether it is all on one subject, as in a literature review."""
    contents: list[Content]
    fields: Rows | None
    history: int
    """How many documents have arrived when the profiles are made."""
    tested: Ints
    """The last documents, which never arrive."""
    with_encoder: bool
    topics: list[Interest]
    names: list[Interest]


@cache
def one_sentence(text: str) -> str:
    """The second sentence of usual length, as a short post would have it, or else the start of the text."""
    found = _SENTENCE.search(plain := " ".join(text[:3000].split()))
    return found[0] if found else plain[:160]


def _thinned(records: Sequence[Record], rng: np.random.Generator) -> list[Record]:
    """Make about half of the topics rare."""
    kinds, kind_of = np.unique([(record.topics or [""])[0] for record in records], return_inverse=True)
    kept = np.where(rng.random(len(kinds)) < 0.5, rng.uniform(0.04, 0.25, len(kinds)), 1)
    return list(compress(records, rng.random(len(records)) < kept[kind_of]))


def _reweighted(records: Sequence[Record], count: int, rng: np.random.Generator) -> list[Record]:
    """Some records: half of the time with each topic made rarer or commoner, else a stretch as it is."""
    if rng.random() < 0.5:
        first = rng.integers(len(records) - count + 1)
        return list(records[first : first + count])
    kinds, kind_of = np.unique([(record.topics or [""])[0] for record in records], return_inverse=True)
    weights = rng.lognormal(0, rng.uniform(0.5, 1.5), len(kinds))[kind_of]
    rows = rng.choice(
        len(records), min(count, int(0.7 * len(records))), replace=False, p=weights / weights.sum()
    )
    return [records[row] for row in rng.permutation(rows)]


def _invented_fields(records: Sequence[Record], rng: np.random.Generator) -> tuple[Rows, list[Interest]]:
    """A source that partly follows the topic, and a region that follows nothing but is someone's interest."""
    regions, topic_share = rng.integers(rng.integers(3, 12), size=len(records)), rng.random()
    sources = [
        r.topics[0] if r.topics and rng.random() < topic_share else str(rng.integers(20)) for r in records
    ]
    rows = field_rows(
        [
            fields_of(source, {"region": region})
            for source, region in zip(sources, regions.tolist(), strict=True)
        ]
    )
    return rows, [Interest(f"region {region}", regions == region, ()) for region in range(2)]


def _one_field(corpus: str, records: Sequence[Record], rng: np.random.Generator) -> Sequence[Record]:
    """The records of one large topic or union of topics, as a specialist's feeds would bring them."""
    fields = [
        each.truth
        for each in interests.topics(corpus, [r.topics for r in records])
        if each.truth.sum() >= 500
    ]
    return list(compress(records, fields[rng.integers(len(fields))])) if fields else records


def _unions(topics: Sequence[Interest], rng: np.random.Generator) -> list[Interest]:
    """Broad interests, each made of a few topics at random."""
    plain, found = [topic for topic in topics if "+" not in topic.name], []
    for _ in range(len(plain) // 5):
        parts = [plain[at] for at in rng.choice(len(plain), rng.integers(2, 5), replace=False)]
        described = (
            [" and ".join(part.descriptions[0] for part in parts)]
            if all(part.descriptions for part in parts)
            else []
        )
        found.append(Interest("union", np.any([part.truth for part in parts], axis=0), described))
    return found


def _history(available: int, rng: np.random.Generator) -> int:
    if rng.random() < 0.1:
        return int(rng.choice([0, rng.integers(1, FIRST_SPACE)]))
    size = np.exp(rng.triangular(np.log(FIRST_SPACE), np.log(900), np.log(3500)))
    return int(min(size, available * rng.uniform(0.15, 0.4)))


def draw(corpora: Mapping[str, Sequence[Record]], seed: int) -> RandomStream:
    rng, shares = np.random.default_rng(seed), np.array([SHARES[name] for name in corpora])
    corpus = str(rng.choice(list(corpora), p=shares / shares.sum()))
    records, headlines = (
        corpora[corpus],
        rng.random() < 0.45 and corpora[corpus][0].title and corpus not in REVIEWS,
    )
    if headlines:
        records = list({record.title: record for record in records if record.title}.values())
    is_specialist = corpus in REVIEWS or (len(records) > 4000 and rng.random() < 0.1)
    records = _one_field(corpus, records, rng) if is_specialist else records
    if len(records) > 2500 and not is_specialist and rng.random() < 0.2:
        records = _thinned(records, rng)
    history = len(records) // 2 if corpus in REVIEWS else _history(len(records), rng)
    records = _reweighted(
        records, min(int(history * rng.uniform(2, 5)) + 120 + TEST_SIZE, len(records), 7000), rng
    )
    tested = min(TEST_SIZE, int(0.4 * len(records)) if history > FIRST_SPACE else len(records) - 120)
    history = min(history, int((len(records) - tested) * (0.95 if corpus in REVIEWS else 0.6)))
    own, other_corpus = np.ones(len(records), bool), None
    if rng.random() < 0.2 and history > FIRST_SPACE and not is_specialist:
        other_corpus = str(rng.choice([name for name in corpora if family_of(name) != family_of(corpus)]))
        count = min(int(history * rng.uniform(1, 4)), len(corpora[other_corpus]), 5000)
        others, end = _reweighted(corpora[other_corpus], count, rng), len(records) - tested
        middle = history + (end - history) // 4
        # Another field fills the stream for a while, or is there throughout.
        records = [*records[:history], *others, *records[history:middle], *records[end:]]
        own = np.repeat([True, False, True], [history, len(others), middle - history + tested])
        if rng.random() < 0.3:
            order = rng.permutation(len(records))
            records, own = [records[place] for place in order], own[order]
    contents = [(record.title, "" if headlines and record.title else record.text) for record in records]
    if not headlines and corpus in ONE_SENTENCE_SHARES and rng.random() < ONE_SENTENCE_SHARES[corpus]:
        contents = [("", one_sentence(record.text or record.title)) for record in records]
    fields, topics = _invented_fields(records, rng) if rng.random() < 0.12 else (None, [])
    places = np.arange(len(records) - tested, len(records))
    labels = [record.topics if is_own else () for record, is_own in zip(records, own, strict=True)]
    found = [each for each in interests.topics(corpus, labels) if each.truth[places].sum() >= 4]
    topics += [*found, *_unions(found, rng), Interest("field", own, ())]
    # Reuters has narrow topics of its own.
    if corpus != "reuters21578" and corpus not in REVIEWS:
        narrow = interests.subtopics(contents, labels, len(found) // 4, rng)
        topics += [each for each in narrow if each.truth[places].sum() >= 4]
    topics = [each for each in topics if 0 < each.truth[places].mean() < 0.7]
    names = [each for each in interests.names(contents, 12, rng) if each.truth[places].sum() >= 2]
    corpora_used = frozenset(filter(None, [corpus, other_corpus]))
    return RandomStream(
        corpora_used,
        is_specialist,
        contents,
        fields,
        history,
        places,
        bool(rng.random() < 0.7),
        topics,
        names,
    )
