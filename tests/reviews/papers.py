"""Made-up exports of a literature search. The papers on wheat belong."""

from tests import news


def reference(topic, number, doi=None, abstract=None, title=None):
    fields = {
        "TY": "JOUR",
        "TI": title or f"{topic} study {number}: {news.text(topic, number)[:60]}",
        "AU": "Author, A.",
        "T2": "Journal of Examples",
        "PY": 2020,
        "DO": doi or f"10.5555/{topic}.{number}",
        "AB": news.text(topic, number) if abstract is None else abstract,
        "ER": "",
    }
    return "".join(f"{tag}  - {value}\n" for tag, value in fields.items() if value or tag == "ER")


def export(count, start=0, topics=news.TOPICS):
    return "".join(
        reference(topic, number) for number in range(start, start + count) for topic in topics
    ).encode()


def belongs(id):
    return "wheat" in id
