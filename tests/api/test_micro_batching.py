"""Requests that share a call."""

import asyncio

import pytest

from app.api.micro_batching import MicroBatcher


@pytest.mark.parametrize("blocks", [True, False])
def test_items_that_wait_together_share_a_call_and_its_failure(blocks):
    calls = []

    def invert(numbers):
        calls.append(numbers)
        return [1 / number for number in numbers]

    async def ask():
        shared = MicroBatcher(invert, max_wait=0.001, blocks=blocks)
        failed = await asyncio.gather(shared(0), shared(1), return_exceptions=True)
        return failed, await asyncio.gather(*map(shared, [1, 2, 4])), await shared(5)

    failed, together, alone = asyncio.run(ask())
    assert [type(error) for error in failed] == [ZeroDivisionError] * 2
    assert (together, alone) == ([1, 0.5, 0.25], 0.2)
    assert calls == [(0, 1), (1, 2, 4), (5,)]
