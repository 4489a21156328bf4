"""The worker process: jobs, outbound rounds and periodic tasks, each asleep until it has work."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from app.connectors.outbound import attempts
from app.domain.errors import Unavailable
from app.jobs.catalog import PERIODIC_TASKS, ROUNDS, PeriodicTask, Round
from app.jobs.dispatcher import Dispatcher
from app.process import open_database
from app.settings import Settings
from app.storage import changes
from app.storage.database import Database

log = logging.getLogger(__name__)

MAX_WAIT_SECONDS = 60
"""A due time is by the wall clock, which may jump."""
RETRY_SECONDS = 1
_DISPATCH_PAUSE_SECONDS, _ROUND_PAUSE_SECONDS = 0.05, 0.5


def _logged(step: Callable[[], float], retry_seconds: float) -> float:
    """Take a step, which gives the seconds until the next."""
    try:
        return step()
    except Unavailable as problem:
        log.warning(problem.detail)
    except Exception:
        log.exception("A task of the worker failed")
    time.sleep(retry_seconds)
    return 0


def _follow(database: Database, woken: threading.Event, step: Callable[[], float], pause: float) -> None:
    """Take a step when it is due or the database has changed. The pause gathers a busy stream's changes."""
    with changes.watching(database, woken):
        while True:
            woken.clear()
            seconds = _logged(step, RETRY_SECONDS)
            time.sleep(pause)
            woken.wait(min(seconds, MAX_WAIT_SECONDS) - pause)


def _contact(database: Database, settings: Settings, round: Round) -> float:
    round.work(database, settings)
    with database.read() as connection:
        due_at = round.remotes.next_due(connection)
    return MAX_WAIT_SECONDS if due_at is None else due_at - time.time()


def _repeat(database: Database, settings: Settings, task: PeriodicTask) -> None:
    def step() -> float:
        task.work(database, settings)
        return task.seconds

    # Not a whole interval, or a worker that is restarted often would never get to it.
    seconds = min(task.seconds, MAX_WAIT_SECONDS)
    while True:
        time.sleep(seconds)
        seconds = _logged(step, MAX_WAIT_SECONDS)


def _start(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def _stop_with_parent(stopping: threading.Event) -> None:
    sys.stdin.read()
    stopping.set()


def run(settings: Settings, *, attached: bool) -> None:
    """Work until told to stop or, if attached, until the parent's end of standard input closes."""
    stopping = threading.Event()
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, lambda *_: stopping.set())
    if attached:
        _start(_stop_with_parent, stopping)
    # Requests come first when the two share a machine.
    with suppress(AttributeError):
        os.nice(10)
    database, woken = open_database(settings), threading.Event()
    dispatcher = Dispatcher(database, woken.set)
    _start(_follow, database, woken, dispatcher.poll, _DISPATCH_PAUSE_SECONDS)
    for round in ROUNDS:
        step = partial(_contact, database, settings, round)
        _start(_follow, database, threading.Event(), step, _ROUND_PAUSE_SECONDS)
    for task in PERIODIC_TASKS:
        _start(_repeat, database, settings, task)
    log.info("The worker is running")
    # A signal that another thread receives does not end a wait.
    while not stopping.wait(1):
        pass
    attempts.stop(settings.outbound_seconds)
    with suppress(Unavailable):
        dispatcher.stop()
    logging.shutdown()
    os._exit(0)
