"""`tamiz demo`: a profile learns from feedback, on a service that lasts as long as the command."""

import signal
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from app.cli import jobs, options
from app.cli.client import Client, route
from app.cli.display import Table, note, print_items
from app.cli.temporary import temporary_service

if TYPE_CHECKING:
    from app.connectors.files.records import Record

SAMPLE = Path(__file__).with_name("demo_news.csv")
"""Invented news, written and labelled by a language model. Whatever is about railways is relevant."""
PROFILE, DESCRIPTION = "railways", "train delays and timetable changes"
HELD_OUT = 48
ROUNDS, LABELS_PER_ROUND = 5, 8
TABLE: Table = {
    "Round": "round",
    "Labels": "labels",
    "Found": lambda row: f"{row['found']} of {row['relevant']}",
    "False alarms": "false_alarms",
    "F1": "f1",
}


def _measure(client: Client, unseen: Sequence[Record]) -> dict[str, Any]:
    body = {"documents": [record.document() for record in unseen], "profiles": [PROFILE]}
    results = client.post(route("score"), body)["results"]
    passed = [
        record for record, result in zip(unseen, results, strict=True) if result["scores"][0]["relevant"]
    ]
    found, relevant = (sum(bool(record.relevant) for record in records) for records in (passed, unseen))
    return {
        "labels": sum(client.get(route("profiles", PROFILE, "stats"))["labels"].values()),
        "found": found,
        "relevant": relevant,
        "false_alarms": len(passed) - found,
        "f1": 2 * found / (len(passed) + relevant),
    }


def _rounds(client: Client, stream: Sequence[Record], unseen: Sequence[Record]) -> Iterator[dict[str, Any]]:
    client.call("PUT", route("profiles", PROFILE), {"description": DESCRIPTION})
    client.post(route("documents", "batch"), {"documents": [record.document() for record in stream]})
    jobs.follow(client, client.post(route("jobs"), {"kind": "reindex"}))
    truth = {record.id: record.relevant for record in stream}
    yield {"round": 0, **_measure(client, unseen)}
    for number in range(1, ROUNDS + 1):
        best = client.items(route("profiles", PROFILE, "queue"), max_items=LABELS_PER_ROUND)
        ids = [entry["document"]["id"] for entry in best]
        labels = [{"profile": PROFILE, "document": id, "relevant": truth[id]} for id in ids]
        client.post(route("feedback", "batch"), {"feedback": labels})
        yield {"round": number, **_measure(client, unseen)}


def demo(as_json: options.AsJson = False) -> None:
    """Watch a profile learn, on a small sample.

    Runs a service of its own in a temporary folder, and touches no other.
    """
    from app.connectors.files.records import Record, read_records

    records = [record for record in read_records(SAMPLE) if isinstance(record, Record)]
    stream, unseen = records[:-HELD_OUT], records[-HELD_OUT:]
    note(f"A reader wants all news of railways, but asks only for “{DESCRIPTION}”.")
    note(
        f"Of {len(stream)} invented news items, they judge the {LABELS_PER_ROUND} best-ranked in each round."
    )
    note(f"The filter is then tested on {len(unseen)} others, which it never learns from.")
    note("Starting a temporary service…")
    # SIGTERM must stop the service too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with temporary_service() as (url, key), Client(url, key) as client:
        rounds = list(_rounds(client, stream, unseen))
        terms = [term["term"] for term in client.get(route("profiles", PROFILE, "stats"))["top_terms"]]
    note("")
    print_items(rounds, TABLE, as_json=as_json)
    if not as_json:
        typer.echo(f"\nF1 went from {rounds[0]['f1']:.2f} to {rounds[-1]['f1']:.2f}.")
        typer.echo(f"The terms that now weigh most: {', '.join(terms[:10])}.")
        typer.echo("Next: `tamiz serve`, then `tamiz profiles set` and `tamiz import`.")
