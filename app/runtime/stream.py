"""The parts that a serving process keeps, and the thread that keeps them in step with the database."""

import logging
import threading
import time
from dataclasses import asdict

from app import memory
from app.domain.errors import Unavailable
from app.runtime.context_updater import ContextUpdater
from app.runtime.jit_warm_up import warm_up
from app.runtime.model_cache import ModelCache
from app.runtime.prefetching import Prefetcher
from app.runtime.vector_cache import VectorCache
from app.services import encoder_use
from app.services.ingest import Intake
from app.settings import Settings
from app.storage import installation, jobs
from app.storage.database import Database

log = logging.getLogger(__name__)

IDLE_SECONDS = 0.5
WARMING_REST_SECONDS = 0.15
"""Encoding a block slows the requests beside it, so most of the time is left to them."""
RELEASE_SECONDS = 5


class Engine:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.settings, self.database = settings, database
        self.roster, self.follower, self.recent = (
            ModelCache(database),
            ContextUpdater(database),
            VectorCache(),
        )
        self.intake = Intake(database, self.roster, self.follower)
        self._stopping = threading.Event()
        self._warming: Prefetcher | None = None
        self._tender = threading.Thread(target=self._tend, name="tender", daemon=True)

    def record_settings(self) -> None:
        """Store the settings that shape a space. If they are new, jobs rebuild while the old space serves."""
        wanted = asdict(self.settings.indexing)
        with self.database.write() as connection:
            state = installation.read(connection)
            if state.indexing != wanted:
                installation.change(connection, indexing=wanted)
                if state.space:
                    jobs.add(connection, "reindex", state.last_arrival)
            encoder_use.choose(connection, self.settings)

    def start(self, *, with_queues: bool = False) -> None:
        """Load the models. What no score waits for follows in the background."""
        self._warming = Prefetcher(self.roster, self.follower, self.recent) if with_queues else None
        warm_up()
        try:
            self.intake.ingest([])
        except Unavailable as problem:
            log.warning(problem.detail)
        self._tender.start()

    def check_ready(self) -> None:
        """Raise `Unavailable` unless a write can be committed: a full disk still answers reads."""
        self.database.check_room()
        with self.database.write() as connection:
            installation.touch(connection)

    def stop(self) -> None:
        self._stopping.set()
        self._tender.join()

    def _attempt(self) -> float:
        """Do a little of what requests would otherwise wait for, and give the seconds to rest."""
        if self.roster.tend() | self.follower.step():
            return 0.001
        return WARMING_REST_SECONDS if self._warming and self._warming.step() else IDLE_SECONDS

    def _tend(self) -> None:
        rest = released_at = 0.0
        while not self._stopping.wait(rest):
            rest = IDLE_SECONDS
            try:
                rest = self._attempt()
                if time.monotonic() - released_at > RELEASE_SECONDS:
                    memory.release()
                    released_at = time.monotonic()
            except Unavailable:
                log.debug("The database is away")
            except Exception:
                log.exception("Could not follow the database")
