"""What becomes of labels and marks when a document's id is posted with another text.

A correction keeps them. Any other text does not: the labelled one is retired, and goes on teaching.
"""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from sqlalchemy import Connection

from app.domain.content import contents_of
from app.domain.documents import Document
from app.services.documents import to_keep
from app.storage import documents, implicit_labels, labels, marks, matches, profiles
from core.arrays import Ints
from core.text.terms import read_terms

MIN_SHARED_TERMS = 2 / 3


def _terms(document: Document) -> Ints:
    return read_terms(contents_of([document])).counts.terms.astype("<u4")


def _is_correction(old: Ints, new: Ints) -> bool:
    return len(np.intersect1d(old, new)) >= MIN_SHARED_TERMS * max(len(old), len(new))


def _keeps_labels(judged: bytes, old: Document, new: Document) -> bool:
    """`judged` has the terms of the text that was first labelled."""
    terms = _terms(new)
    return _is_correction(_terms(old), terms) and _is_correction(np.frombuffer(judged, "<u4"), terms)


def replace(
    connection: Connection,
    stream: int,
    revisions: Sequence[tuple[Document, Document]],
    corrections: Collection[str],
) -> None:
    """Store the new document of each pair in the old one's place. Earlier matches follow the id.

    `corrections` are the ids that are known to name the same document, as when a paper gains its abstract.
    """
    numbers = [old.number for old, _ in revisions]
    labelled, first_terms = labels.labelled(connection, numbers), documents.judged_terms(connection, numbers)
    using = labels.in_use(connection, numbers)
    marked, rewritten, kept_terms = marks.marked(connection, numbers), set(), {}
    for old, new in revisions:
        if (old.number in using or old.number in marked) and old.id not in corrections:
            judged = first_terms.get(old.number) or _terms(old).tobytes()
            if not _keeps_labels(judged, old, new):
                rewritten.add(old.number)
            if old.number in labelled:
                kept_terms[old.number] = judged
    retired = to_keep(connection, rewritten) if rewritten else set()
    marks.forget_documents(connection, rewritten - retired)
    changed = implicit_labels.forget_documents(connection, rewritten).union(
        labels.profiles_using(connection, using - retired)
    )
    profiles.change(connection, stream, changed)
    documents.set_judged_terms(connection, numbers, kept_terms)
    documents.retire(connection, retired)
    documents.add(connection, [new for old, new in revisions if old.number in retired])
    documents.revise(connection, {old.number: new for old, new in revisions if old.number not in retired})
    matches.follow_revisions(connection, {old.number: new.number for old, new in revisions})


def restore_labels(connection: Connection, stream: int, pairs: Iterable[tuple[Document, Document]]) -> None:
    """Where a retired document's text has come back under its id, move its labels to the new document."""
    for retired, new in pairs:
        judged = (
            documents.judged_terms(connection, [retired.number]).get(retired.number)
            or _terms(retired).tobytes()
        )
        if _keeps_labels(judged, retired, new):
            profiles.change(connection, stream, labels.move(connection, retired.number, new.number))
            documents.set_judged_terms(connection, [new.number], {new.number: judged})
