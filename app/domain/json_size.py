"""Count the values in JSON before it is parsed, since each takes many times its bytes in memory."""

import numpy as np

from app.domain.errors import Invalid
from core.arrays import Ints, kernel

MAX_VALUES = 4_000_000
MAX_CONTAINERS = 1_000_000
MAX_ITEMS = 200_000
"""Of one array or object. No field takes as many, so its own, clearer limit usually speaks first."""
_MAX_DEPTH = 256
"""Deeper than the parser goes."""

_QUOTE, _BACKSLASH, _COMMA, _NEWLINE, _SLASH = map(ord, '"\\,\n/')
_OPENING, _CLOSING = tuple(map(ord, "[{")), tuple(map(ord, "]}"))


@kernel
def _count(text: Ints) -> tuple[int, int, int]:
    """The values, the containers, and the items of the longest one. It stops at the first limit passed."""
    items = np.zeros(_MAX_DEPTH, np.int64)
    at = depth = containers = longest = 0
    values, skips_strings = 1, True
    while at < len(text) and values <= MAX_VALUES and containers <= MAX_CONTAINERS and longest <= MAX_ITEMS:
        char = text[at]
        at += 1
        if char == _QUOTE and skips_strings:
            # In JSON Lines, a broken string must not hide the lines after it.
            while at < len(text) and text[at] != _QUOTE and text[at] != _NEWLINE:
                if text[at] == _BACKSLASH and at + 1 < len(text) and text[at + 1] != _NEWLINE:
                    at += 1
                at += 1
            at += 1
        elif char == _COMMA:
            values += 1
            items[depth] += 1
            longest = max(longest, items[depth])
        elif char in _OPENING:
            values, containers, depth = values + 1, containers + 1, min(depth + 1, _MAX_DEPTH - 1)
            items[depth] = 1
        elif char in _CLOSING:
            depth = max(depth - 1, 0)
        elif char == _SLASH:
            # An upload may have comments, in which a quote starts no string. Counting too many is safe.
            skips_strings = False
    return values, containers, longest


def check_json_size(body: bytes) -> int:
    """Refuse JSON with too many values, or give their number. An empty container counts as two.

    >>> check_json_size(b'{"text": "[a, b]", "tags": [1, 2]}')
    5
    """
    values, containers, longest = _count(np.frombuffer(body, np.uint8))
    for count, limit, what in (
        (longest, MAX_ITEMS, "items in one array or object"),
        (containers, MAX_CONTAINERS, "arrays and objects"),
        (values, MAX_VALUES, "values"),
    ):
        if count > limit:
            raise Invalid(f"The JSON has over {limit:,} {what}. Send it in smaller parts.", field="body")
    return values
