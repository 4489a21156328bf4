"""The fields of a document, and the names that their columns go by, best first."""

from app.connectors.files.rows import Columns


def _names(listed: str) -> list[str]:
    return listed.split(", ")


YEARS = _names(
    "year, publication year, published year, pub year, year published, year of publication, py, yr"
)
COLUMNS = Columns(
    {
        "text": _names("text, abstract, body, content, full text, abstract note, summary, description, ab"),
        "title": _names(
            "title, headline, article title, document title, primary title, subject, title primary, "
            "item title, paper title, study title, ti"
        ),
        "html": _names("html, content html, body html"),
        "id": _names("id, document id, doc id, guid"),
        "doi": _names("doi, item doi, article doi, doi link, di, do"),
        # A document without an id gets one from its URL and source too, so a new name here would change ids.
        "url": _names("url, link"),
        "source": _names("source title, source, journal, publication title, outlet, feed"),
        "published": [
            *_names("published, published at, date published, publication date, pub date, date"),
            *_names("date of publication, pd"),
            *YEARS,
        ],
        "metadata": ["metadata"],
        "relevant": _names(
            "relevant, asreview label, final included, included final, final decision, included, "
            "label included, included label, include, decision, screening decision, consensus decision, "
            "include exclude, include or exclude, include y n, include yes no, rayyan inclusion"
        ),
        "label": ["label"],
        "topics": _names("labels, topics, topic, categories, category"),
        "profile": ["profile"],
        "score": ["score"],
        "pmid": _names("pmid, pubmed id, medline pmid, ids pmid, pubmed, pm"),
        "year": [*YEARS, "issued"],
        "month": _names("month, published month, publication month, pub month day, pub date free from"),
        "day": ["day"],
        "authors": _names(
            "authors, author, author names, authors primary, author full names, first authors, "
            "authorships author display name, af, au"
        ),
        "journal": _names(
            "journal, source title, publication title, journal book, journal title, journal name, "
            "periodical full, container title, primary location source display name, secondary title, "
            "publication, parent title, venue, periodical abbrev, so"
        ),
    },
    essential=["text", "title", "html"],
)
PAPER_FIELDS = ("pmid", "year", "month", "day", "authors", "journal")
"""Only papers have these. In another table their columns are ordinary metadata."""

LABEL_COLUMNS = Columns(
    {
        "id": [*COLUMNS.names["id"], "document"],
        "doi": COLUMNS.names["doi"],
        "relevant": [*COLUMNS.names["relevant"], "label"],
        "notes": ["notes"],
        **{name: COLUMNS.names[name] for name in ("title", "text", "pmid")},
        "profile": COLUMNS.names["profile"],
    },
    essential=["relevant", "notes"],
)
