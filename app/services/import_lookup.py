"""Find the documents that rows of labels are about, where an import may have given them other ids."""

from collections.abc import Sequence

from app.domain.errors import NotFound, Problem
from app.domain.fields import Fields, metadata_json
from app.domain.imports import Reference
from app.domain.papers import Paper
from app.domain.similarity import are_versions
from app.services.import_matching import Entry, Matcher, index_papers, paper_keys
from app.storage.database import Database


def _entry(stream: int, reference: Reference) -> Entry:
    metadata = metadata_json({"doi": reference.doi, "pmid": reference.pmid})
    fields = Fields(None, None, None, metadata, reference.title, reference.text)
    id, is_numbered = reference.id, reference.has_local_id
    has_real_id = not is_numbered and not id.startswith("doi:")
    paper = Paper(id, fields)
    return Entry(id, fields, 0, reference.file, is_numbered, has_real_id, paper, paper_keys(stream, paper))


def _id(matcher: Matcher, entry: Entry) -> str | Problem:
    own, paper = matcher.targets.get(entry.id), Paper(entry.id, entry.fields)
    if own and (entry.has_real_id or (own.fields.title, own.fields.text) == entry.fields[-2:]):
        return own.id
    by_row = matcher.row(entry) if entry.is_numbered else None
    if found := by_row or (matcher.paper(entry, paper) if paper.title or paper.doi or paper.pmid else None):
        return found.id
    if own and paper.title and own.paper().title and not are_versions(own.paper().title, paper.title):
        return NotFound(
            f"The document {entry.id[:200]!r} has another title. Import this file first, "
            "or give --column title= to go by the id alone.",
            field="title",
        )
    if not own and len(aliased := matcher.aliased(entry)) == 1:
        return aliased[0]
    return entry.id


def ids(database: Database, stream: int, user: str, references: Sequence[Reference]) -> list[str | Problem]:
    """Where nothing better is found, a reference's own id."""
    entries = [_entry(stream, reference) for reference in references]
    if any(reference.doi or reference.pmid for reference in references):
        index_papers(database, stream)
    with database.read() as connection:
        matcher = Matcher(connection, stream, user, entries, 0)
        return [_id(matcher, entry) for entry in entries]
