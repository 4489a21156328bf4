"""`tamiz stats` and `tamiz why`: how a profile is doing, and what is behind a score."""

from typing import Annotated, Any

import typer

from app.cli import options
from app.cli.client import connect, route
from app.cli.display import print_fields, shortened
from app.domain.plurals import counted

LATEST_DAYS = 7


def _share(share: Any) -> str:
    labels = counted(share["judged"], "label")
    return f"{share['value']:.0%} ({share['low']:.0%} to {share['high']:.0%}, from {labels})"


def _terms(terms: list[Any]) -> list[str]:
    return [(term.get("words") or [term["term"]])[0] for term in terms]


def _encoder(stats: Any) -> str:
    return stats["encoder"]["note"] or "in use"


def _summary(stats: Any) -> dict[str, Any]:
    labels = stats["labels"]
    return {
        "labels": f"{labels['relevant']:,} relevant, {labels['irrelevant']:,} irrelevant",
        "set_aside": stats["set_aside"] or None,
        "delivered": f"{stats['delivered']:,} of {stats['seen']:,}",
        "latest_days": [f"{day['day']}: {day['delivered']:,}" for day in stats["volume"][-LATEST_DAYS:]],
        "precision": _share(stats["precision"]) if stats["precision"] else "No match has been judged yet.",
        "recall": _share(stats["recall"]) if stats["recall"] else stats["recall_note"],
        "serving": stats["serving"],
        "threshold": stats["threshold"],
        "top_terms": _terms(stats["top_terms"]),
        "attention": stats["conditions"] + (["drift"] if stats["drift"] else []),
        "note": stats["note"],
        "encoder": _encoder(stats),
    }


def stats(
    profile: Annotated[str | None, typer.Argument(help="Without one, the stream.")] = None,
    user: options.User = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """Show how a profile, or a stream, is doing."""
    with connect(user, stream) as client:
        found = client.get(route("stats") if profile is None else route("profiles", profile, "stats"))
    if not as_json:
        found = found | {"encoder": _encoder(found)} if profile is None else _summary(found)
    print_fields(found, as_json=as_json)


def why(
    profile: options.ProfileId,
    document: Annotated[str, typer.Argument(help="A stored document's id.")],
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """Explain a document's score."""
    with connect(user) as client:
        reasons = client.post(route("profiles", profile, "reasons"), {"document": document})
    if not as_json:
        reasons |= {side: _terms(reasons[side]) for side in ("terms_for", "terms_against")}
        reasons["fields"] = ["{name}: {value} ({weight:+.1f})".format(**field) for field in reasons["fields"]]
        reasons["nearest"] = {
            str(rank): f"{'relevant' if near['relevant'] else 'irrelevant'}: {shortened(near['title'])}"
            for rank, near in enumerate(reasons["nearest"], 1)
        }
    print_fields(reasons, as_json=as_json)
