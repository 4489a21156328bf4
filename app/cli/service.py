"""The commands that run the service."""

from importlib.util import find_spec
from typing import Annotated

import typer

from app.cli.exits import CommandError
from app.home import DEFAULT_PORT


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 picks a free one.")] = DEFAULT_PORT,
    worker: Annotated[bool, typer.Option(help="Also run a worker for the background jobs.")] = True,
) -> None:
    """Run the API and the web inbox."""
    from app.api.starting import StartingServer
    from app.process import prepare

    settings = prepare()
    starting = StartingServer(host, port)
    from app.api.server import run

    run(settings, starting, with_worker=worker)


def worker(
    attached: Annotated[bool, typer.Option(hidden=True, help="Stop when standard input closes.")] = False,
) -> None:
    """Run background jobs alone, beside `tamiz serve --no-worker`."""
    from app.process import prepare

    settings = prepare(attached=attached)
    from app.jobs.worker import run

    run(settings, attached=attached)


def consume(
    batch: Annotated[int, typer.Option(min=1, max=5000, help="The most documents in one commit.")] = 250,
) -> None:
    """Take documents from NATS JetStream, and publish their matches."""
    from app.process import prepare

    if not (find_spec("faststream") and find_spec("nats")):
        raise CommandError(
            "`tamiz consume` needs the `nats` extra. In the checkout, run `uv sync --extra nats`"
            ' or `uv tool install --python 3.14 ".[nats]"`.'
        )
    settings = prepare()
    from app.connectors.nats.consumer import run

    run(settings, batch)
