"""`tamiz serve`: start the parts in order, and stop them in reverse."""

import gc
import signal
import sys
from contextlib import ExitStack

import uvicorn

from app.api import application
from app.api.starting import StartingServer
from app.home import ADMIN_KEY_FILE, URL_FILE
from app.jobs.supervisor import Supervisor
from app.process import SHUTDOWN_SECONDS, open_database, retrying
from app.runtime.refresher import Refresher
from app.runtime.stream import RuntimeCache
from app.services import auth, startup
from app.settings import Settings


def run(settings: Settings, starting: StartingServer, *, with_worker: bool) -> None:
    # uvicorn raises the signal again once it has finished, and the parts must still be stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    url, starting.waiting_for = starting.url, "the database"
    database = open_database(settings)
    if secret := retrying(lambda: auth.ensure_admin(database, settings)):
        print(
            f"Admin key, shown once and kept in {settings.data_dir / ADMIN_KEY_FILE}:\n  {secret}", flush=True
        )
        # A browser sends the fragment to no server, so the key reaches no access log.
        print(f"Sign in to the inbox:\n  {url}/#key={secret}", flush=True)
    with ExitStack() as parts:
        parts.callback(database.close)
        retrying(lambda: startup.record_settings(database, settings))
        if with_worker:
            supervisor = Supervisor()
            supervisor.start()
            parts.callback(supervisor.stop)
        starting.waiting_for = "its models to load and its code to compile (half a minute, the first time)"
        runtimes = RuntimeCache(database, settings.cache_megabytes)
        parts.enter_context(Refresher(database, runtimes, prefetches=True))
        config = uvicorn.Config(
            application.create(database, runtimes, settings),
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        # What start-up made lives for ever, and every full collection would walk it again.
        gc.freeze()
        # Above the objects of a batch, which are freed without the collector.
        gc.set_threshold(100_000)
        # Beside a busy thread, a request waits this long each time that it needs the interpreter lock.
        sys.setswitchinterval(0.001)
        (settings.data_dir / URL_FILE).write_text(f"{url}\n")
        listener = starting.hand_over()
        print(f"Tamiz is listening on {url}", flush=True)
        uvicorn.Server(config).run([listener])
