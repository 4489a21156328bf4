"""What one user's requests hold of a replica: places, bytes of bodies, and turns to run."""

import asyncio
from dataclasses import dataclass


@dataclass
class Usage:
    """The requests in flight, and the bytes of their bodies."""

    requests: int = 0
    bytes: int = 0


class Share(Usage):
    """The usage of one user, with the semaphore on which their requests wait to run."""

    def __init__(self, turns: int) -> None:
        super().__init__()
        self.turns = asyncio.Semaphore(turns)


class Turn:
    """One request's hold on its user's semaphore. Without a semaphore, it never waits."""

    def __init__(self, semaphore: asyncio.Semaphore | None) -> None:
        self._semaphore, self._is_held = semaphore, False

    async def take(self) -> None:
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
        """Release it, and take no other."""
        self.release()
        self._semaphore = None
