"""`tamiz reviews`: a literature review, from its start to its report."""

from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli import options
from app.cli.client import connect, route
from app.cli.display import Table, headline, note, print_fields, print_items, report
from app.cli.exits import CommandError, Exit
from app.cli.exporting import save
from app.cli.lists import Search
from app.domain.choices import Decision, PaperStatus

app = typer.Typer(help="Screen papers, know when to stop, and report.", no_args_is_help=True)

PAPERS: Table = {
    "Id": lambda paper: paper["document"]["id"],
    "Status": "status",
    "Decisions": lambda paper: [f"{each['by']}: {each['decision']}" for each in paper["decisions"]],
    "Title": lambda paper: headline(paper["document"]),
}
MERGED: Table = {"Paper": "document", "Record": "id", "File": "file", "Place": "place", "Title": "title"}

ReviewId = Annotated[str, typer.Argument(metavar="REVIEW", help="The review's id.")]
PaperId = Annotated[str, typer.Argument(metavar="PAPER", help="The paper's id.")]
Status = Annotated[PaperStatus | None, typer.Option(help="Only these papers.")]
Recall = Annotated[float, typer.Option(help="The share of the relevant papers to find.")]
Confidence = Annotated[float, typer.Option(help="How sure of that to be.")]


def _route(review: str, *steps: str) -> str:
    return route("profiles", review, "review", *steps)


@app.command()
def start(
    review: ReviewId,
    description: Annotated[str | None, typer.Argument(help="What it is about.")] = None,
    colleague: Annotated[list[str] | None, typer.Option(help="A user who screens too.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a review, on a private stream of the same name."""
    with connect() as client:
        made = client.post(
            route("reviews"), {"id": review, "description": description, "colleagues": colleague or []}
        )
    report(made, made["id"], as_json=as_json)
    note(f"Next: tamiz import FILE... --stream {review} --profile {review}")


@app.command()
def decide(
    review: ReviewId,
    paper: PaperId,
    decision: Annotated[Decision, typer.Argument(help="Yours.")],
    reason: Annotated[str | None, typer.Option(help="Why it is excluded.")] = None,
    remark: Annotated[str | None, typer.Option("--note", help="Any remark.")] = None,
    settle: Annotated[bool, typer.Option("--settle", help="As the owner, end a conflict.")] = False,
    user: options.User = None,
) -> None:
    """Decide one paper. `tamiz queue` lists the next."""
    given = {"document": paper, "decision": decision, "reason": reason, "note": remark, "settles": settle}
    with connect(user) as client:
        client.post(_route(review, "decisions"), given)


@app.command()
def papers(
    review: ReviewId,
    status: Status = None,
    search: Search = None,
    limit: options.Limit = 20,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """List papers with their decisions, such as those in conflict."""
    with connect(user) as client:
        found = client.items(_route(review, "papers"), max_items=limit, status=status, q=search)
        print_items(found, PAPERS, as_json=as_json, if_empty="No such papers.")


@app.command()
def progress(
    review: ReviewId,
    recall: Recall = 0.95,
    confidence: Confidence = 0.95,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """Show what is screened and left, and whether it is safe to stop."""
    with connect(user) as client:
        found = client.get(_route(review), recall=recall, confidence=confidence)
    print_fields(
        found if as_json else {name: found[name] for name in found if name != "curve"}, as_json=as_json
    )


@app.command()
def duplicates(review: ReviewId, user: options.User = None, as_json: options.AsJson = False) -> None:
    """List the records of each paper that came more than once."""
    with connect(user) as client:
        rows = (
            each
            | {"document": merge["document"]["id"], "title": headline(each["record"] or merge["document"])}
            for merge in client.items(_route(review, "duplicates"))
            for each in merge["records"]
        )
        print_items(rows, MERGED, as_json=as_json, if_empty="No paper came twice.")


@app.command()
def split(
    review: ReviewId,
    paper: PaperId,
    record: Annotated[str, typer.Argument(help="From `tamiz reviews duplicates`.")],
    user: options.User = None,
) -> None:
    """Undo a merge: the record becomes a paper of its own."""
    with connect(user) as client:
        made = client.post(_route(review, "duplicates", "split"), {"document": paper, "record": record})
    note(f"It is now the paper {made['id']}, and is yet to be screened.")


def _by_name(counts: list[Any], nameless: str) -> list[str]:
    return [f"{each['name'] or nameless}: {each['count']:,}" for each in counts]


@app.command("report")
def show_report(
    review: ReviewId,
    recall: Recall = 0.95,
    confidence: Confidence = 0.95,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """Show the PRISMA 2020 counts."""
    with connect(user) as client:
        found = client.get(_route(review, "report"), recall=recall, confidence=confidence)
    if not as_json:
        found |= {
            "files": _by_name(found["files"], "other"),
            "reasons": _by_name(found["reasons"], "none given"),
        }
        found["stop"] = found["stop"]["sentence"]
    print_fields(found, as_json=as_json)


@app.command()
def export(
    review: ReviewId,
    file: Annotated[
        Path, typer.Argument(dir_okay=False, help="Ends in .csv or .ris, or .svg for the diagram.")
    ],
    status: Status = None,
    user: options.User = None,
) -> None:
    """Write the decisions, or the flow diagram."""
    if (format := file.suffix.lower()[1:]) not in ("csv", "ris", "svg"):
        raise CommandError("Name the file .csv, .ris or .svg.", Exit.USAGE)
    with connect(user) as client:
        query: dict[str, Any] = {} if format == "svg" else {"format": format, "status": status}
        save([client.request("GET", _route(review, "export" if query else "diagram"), **query)], file)
    note(f"Wrote {file}.")
