"""The worker that `tamiz serve` keeps beside it."""

import logging
import subprocess
import sys
import threading

log = logging.getLogger(__name__)


class Supervisor:
    """The worker watches its standard input, so it also stops when this process is killed."""

    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="supervisor", daemon=True)
        self._worker: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        self._watcher.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._worker:
            self._worker.terminate()
        self._watcher.join()

    def _watch(self) -> None:
        # -P keeps a folder called `app` in the working directory from being taken for this package.
        command = [sys.executable, "-P", "-m", "app", "worker", "--attached"]
        while not self._stopping.is_set():
            with subprocess.Popen(command, stdin=subprocess.PIPE) as worker:
                self._worker = worker
                # A stop that came during the start found no worker to end.
                if self._stopping.is_set():
                    worker.terminate()
                worker.wait()
            if not self._stopping.wait(1):
                log.warning("The worker ended with code %s, and is started again", worker.returncode)
