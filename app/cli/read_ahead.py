"""Reading ahead in a thread, so that a file is parsed while the service works on the last batch."""

import threading
from collections.abc import Callable, Iterable, Iterator

MAX_ITEMS = 1000
MAX_BYTES = 8 << 20
LINGER_SECONDS = 0.2
"""How long a started batch waits for more items, and so the longest delay added to a slow pipe."""


class ReadAhead[Item]:
    """The items in order, with at most one batch read ahead."""

    def __init__(self, items: Iterable[Item], size: Callable[[Item], int]) -> None:
        self._items, self._size = items, size
        self._changed = threading.Condition()
        self._waiting: list[Item] = []
        self._bytes = 0
        self._ended = False
        self._error: BaseException | None = None

    def _full(self) -> bool:
        return len(self._waiting) >= MAX_ITEMS or self._bytes >= MAX_BYTES

    def _read(self) -> None:
        try:
            for item in self._items:
                with self._changed:
                    self._changed.wait_for(lambda: not self._full())
                    self._waiting.append(item)
                    self._bytes += self._size(item)
                    if len(self._waiting) == 1 or self._full():
                        self._changed.notify()
        except BaseException as error:
            self._error = error
        with self._changed:
            self._ended = True
            self._changed.notify()

    def _take(self) -> list[Item]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._ended)
            self._changed.wait_for(lambda: self._full() or self._ended, LINGER_SECONDS)
            batch, self._waiting, self._bytes = self._waiting, [], 0
            self._changed.notify()
        return batch

    def __iter__(self) -> Iterator[list[Item]]:
        # A daemon, because it may be waiting on a pipe when the command ends.
        threading.Thread(target=self._read, daemon=True).start()
        yield from iter(self._take, [])
        if self._error:
            raise self._error
