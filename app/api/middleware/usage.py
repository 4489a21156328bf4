"""What the requests in flight use of a replica: their count, their bytes, and permits to run."""

import asyncio
from dataclasses import dataclass


@dataclass
class Usage:
    """The requests in flight, and the bytes of their bodies."""

    requests: int = 0
    bytes: int = 0


class UserUsage(Usage):
    """The usage of one user, with the semaphore on which their requests wait to run."""

    def __init__(self, concurrency: int) -> None:
        super().__init__()
        self.semaphore = asyncio.Semaphore(concurrency)


class Permit:
    """One request's hold on its user's semaphore. Without a semaphore, it never waits."""

    def __init__(self, semaphore: asyncio.Semaphore | None) -> None:
        self._semaphore, self._is_held = semaphore, False

    async def acquire(self) -> None:
        if (semaphore := self._semaphore) is None or self._is_held:
            return
        await semaphore.acquire()
        # A streamed reply sends and receives in two tasks, and the other may have acted meanwhile.
        if self._semaphore is None or self._is_held:
            semaphore.release()
        else:
            self._is_held = True

    def release(self) -> None:
        if self._semaphore and self._is_held:
            self._semaphore.release()
        self._is_held = False

    def end(self) -> None:
        """Release it, and acquire it no more."""
        self.release()
        self._semaphore = None
