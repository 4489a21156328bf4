"""`tamiz jobs`."""

import time
from contextlib import suppress
from typing import Annotated, Any

import orjson
import typer

from app.cli import options
from app.cli.client import Client, connect, route
from app.cli.display import Table, note, print_fields, print_items, printable, progress_bar, report
from app.cli.exits import CommandError
from app.domain.choices import JobKind, Promote

app = typer.Typer(help="Start, follow and cancel background jobs.", no_args_is_help=True)


ACTIVE = ("queued", "running")
POLL_SECONDS = 0.25
LONG_WAIT_SECONDS = 30
JOBS: Table = {
    "Id": "id",
    "Kind": "kind",
    "User": "user",
    "Profile": "profile",
    "Asked (UTC)": "created_at",
    "State": lambda job: f"running, {job['progress']:.0%}" if job["state"] == "running" else job["state"],
}

JobId = Annotated[str, typer.Argument(metavar="JOB", help="The job's id.")]


def follow(client: Client, job: Any) -> Any:
    """Wait for a job under a progress bar, and give it as it ended."""
    deadline: float | None = time.monotonic() + LONG_WAIT_SECONDS
    with progress_bar() as bar:
        task = bar.add_task("", total=1)
        while job["state"] in ACTIVE:
            bar.update(task, description=f"{job['kind']}: {job['state']}", completed=job["progress"])
            if job["state"] == "queued" and deadline and time.monotonic() > deadline:
                note("Still queued. Other jobs may be ahead of it; if not, check that a worker is running.")
                deadline = None
            time.sleep(POLL_SECONDS)
            job = client.get(route("jobs", job["id"]))
    return job


def _watch(client: Client, job: Any, *, as_json: bool) -> None:
    try:
        ended = follow(client, job)
    except KeyboardInterrupt:
        note(f"The job goes on. `tamiz jobs cancel {job['id']}` stops it.")
        raise
    summary = {"id": ended["id"], "state": ended["state"], **(ended["result"] or {})}
    print_fields(ended if as_json else summary, as_json=as_json)
    if ended["state"] != "succeeded":
        raise CommandError(printable(ended["error"] or "The job was cancelled."))


def _value(text: str) -> Any:
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(text)
    return text


@app.command("list")
def list_jobs(
    active: Annotated[bool, typer.Option("--active", help="Only those queued or running.")] = False,
    user: options.User = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """List jobs, oldest first."""
    with connect(user, stream) as client:
        found = client.items(route("jobs"), state="active" if active else None)
        print_items(found, JOBS, as_json=as_json, if_empty="No jobs.")


@app.command()
def start(
    kind: Annotated[JobKind, typer.Argument(help="Rebuild the space, or train this model.")],
    profile: Annotated[str | None, typer.Argument(help="The profile to train.")] = None,
    promote: Annotated[Promote, typer.Option(help="When the trained model takes over.")] = "if_better",
    params: Annotated[
        list[str] | None, typer.Option("--param", metavar="NAME=VALUE", help="A parameter of the model.")
    ] = None,
    wait: Annotated[bool, typer.Option(help="Follow it to its end.")] = True,
    user: options.User = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """Start a job and show its progress."""
    values = {name: _value(text) for name, text in options.pairs(params, "--param").items()}
    with connect(user, stream) as client:
        job = client.post(
            route("jobs"), {"kind": kind, "profile": profile, "promote": promote, "params": values}
        )
        if wait:
            _watch(client, job, as_json=as_json)
        else:
            report(job, job["id"], as_json=as_json)


@app.command()
def watch(job: JobId, as_json: options.AsJson = False) -> None:
    """Follow a job to its end, and show its result."""
    with connect() as client:
        _watch(client, client.get(route("jobs", job)), as_json=as_json)


@app.command()
def cancel(job: JobId, as_json: options.AsJson = False) -> None:
    """Cancel a job. What serves stays as it is."""
    with connect() as client:
        reply = client.post(route("jobs", job, "cancel"))
    report(reply, f"The job's state is now: {reply['state']}.", as_json=as_json)
