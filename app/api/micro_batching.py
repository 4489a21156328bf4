"""Let requests that come together share one trip to the database."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

_threads = ThreadPoolExecutor(40)


class MicroBatcher[Item, Result]:
    """Runs a function of many items, one call at a time, on all the items that are waiting.

    It waits for more items only if the last batch had several. No item joins a call that began before it
    came. Work that `blocks` goes to a thread.
    """

    def __init__(
        self, work: Callable[[Sequence[Item]], Sequence[Result]], *, max_wait: float = 0, blocks: bool = True
    ) -> None:
        self._work, self._max_wait, self._last_size = work, max_wait, 0
        self._blocks = blocks
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._gathered = asyncio.Event()
        self._runner: asyncio.Task[None] | None = None

    async def __call__(self, item: Item) -> Result:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, future))
        if len(self._waiting) >= self._last_size:
            self._gathered.set()
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._run())
        return await future

    async def _wait_for_more(self) -> None:
        """While more keep coming, wait for as many as there were last time: one more costs a call little."""
        gathered = 0
        while self._max_wait and gathered < len(self._waiting) < self._last_size:
            gathered = len(self._waiting)
            self._gathered.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(self._max_wait):
                    await self._gathered.wait()

    async def _call(self, items: Sequence[Item]) -> Sequence[Result]:
        if not self._blocks:
            return self._work(items)
        return await asyncio.get_running_loop().run_in_executor(_threads, self._work, items)

    async def _run(self) -> None:
        while self._waiting:
            await self._wait_for_more()
            (items, futures), self._waiting = zip(*self._waiting, strict=True), []
            try:
                results = await self._call(items)
            except Exception as error:
                for future in futures:
                    if not future.cancelled():
                        future.set_exception(error)
            else:
                for future, result in zip(futures, results, strict=True):
                    if not future.cancelled():
                        future.set_result(result)
            self._last_size = len(items) + len(self._waiting)
