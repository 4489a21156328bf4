"""The compiled loops that run the tables of `core.query.program` over documents."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Flags, Floats, Ints, kernel
from core.text.tokens import Tokens, mix

Table = NDArray[Any]
BUCKETS_PER_TRIGGER = 4


class Tables(NamedTuple):
    """Any number of programs, joined. The parent of the root of the nth is -1 - n."""

    nodes: Table
    triggers: Table
    """In order of bucket, which is the low bits of the key."""
    buckets: Ints
    """Each bucket's first trigger, and then the number of triggers."""
    words: Table
    prefix_lengths: int
    """One bit for each length of a prefix that begins a phrase."""
    seed: np.uint64


class Values(NamedTuple):
    """The keys of some documents' values, each with the number that it states or 0."""

    bounds: Ints
    keys: Ints
    numbers: Floats


@kernel
def pair_key(first: np.uint64, second: np.uint64) -> np.uint64:
    return mix(first >> np.uint64(1), second)


@kernel
def _holds_phrase(tables: Tables, trigger: int, tokens: Tokens, at: int, end: int) -> bool:
    first, count = tables.triggers[trigger].first_word, tables.triggers[trigger].words
    if at + count > end:
        return False
    for step in range(count):
        word, token = tables.words[first + step], at + step
        state = tokens.hashes[token]
        if word.prefix_length:
            start, state = tokens.starts[token], tables.seed
            for char in range(start, min(start + word.prefix_length, tokens.starts[token + 1])):
                state = mix(state, tokens.chars[char])
        if state != word.hash or word.flags & ~tokens.flags[token]:
            return False
    return True


@kernel
def find_phrases(tables: Tables, tokens: Tokens, text: int) -> Ints:
    """The trigger and the first token of each phrase in one text, last first. Titles are the even texts."""
    found, count, keys = np.empty((64, 2), np.int32), 0, np.empty(64, np.uint64)
    triggers, buckets, hashes, end = tables.triggers, tables.buckets, tokens.hashes, tokens.bounds[text + 1]
    mask, field = np.uint64(len(buckets) - 2), 1 << text % 2
    for at in range(end - 1, tokens.bounds[text] - 1, -1):
        keys[0], keys[1], size = hashes[at], pair_key(hashes[at], hashes[min(at + 1, end - 1)]), 2
        state, lengths = tables.seed, tables.prefix_lengths
        for char in range(tokens.starts[at], tokens.starts[at + 1] - 2 if lengths else 0):
            state, lengths = mix(state, tokens.chars[char]), lengths >> 1
            keys[size] = state
            size += lengths & 1
        for place in range(size):
            bucket = np.int64(keys[place] & mask)
            for trigger in range(buckets[bucket], buckets[bucket + 1]):
                is_wanted = triggers[trigger].key == keys[place] and triggers[trigger].fields & field
                if is_wanted and _holds_phrase(tables, trigger, tokens, at, end):
                    if count == len(found):
                        found = np.concatenate((found, found))
                    found[count, 0], found[count, 1] = trigger, at
                    count += 1
    return found[:count]


@kernel
def _set_true(nodes: Table, node: int, counts: Ints, stamp: int, matched: Flags) -> None:
    """Make a clause true, and pass the change up. A count that has another stamp is an earlier document's."""
    change = 1
    while node >= 0:
        before = counts[node, 1] if counts[node, 0] == stamp else 0
        counts[node, 0], counts[node, 1] = stamp, before + change
        if (before >= nodes[node].needs) == (before + change >= nodes[node].needs):
            return
        change, node = change * nodes[node].sign, nodes[node].parent
    matched[-1 - node] = change > 0


@kernel
def match_documents(tables: Tables, tokens: Tokens, values: Values, matched: Flags) -> None:
    """`matched` has a row for each document, which begins as that of an empty one."""
    nodes, triggers, buckets = tables.nodes, tables.triggers, tables.buckets
    counts = np.zeros((len(nodes), 2), np.int32)
    for row in range(len(matched)):
        verdicts = matched[row]
        for text in range(2 * row, 2 * row + 2):
            found = find_phrases(tables, tokens, text)
            for hit in range(len(found)):
                trigger, at = triggers[found[hit, 0]], found[hit, 1]
                node, is_met = trigger.node, True
                if nodes[node].phrases:
                    # Phrases come last first, so the end noted for each is the nearest after this token.
                    counts[node + 1 + trigger.phrase, 1] = at + trigger.words
                    for other in range(node + 1, node + 1 + nodes[node].phrases):
                        is_met &= at < counts[other, 1] <= at + nodes[node].window
                if is_met:
                    _set_true(nodes, node, counts, row + 1, verdicts)
        for at in range(values.bounds[row], values.bounds[row + 1]):
            bucket = np.int64(values.keys[at] & np.uint64(len(buckets) - 2))
            for trigger in triggers[buckets[bucket] : buckets[bucket + 1]]:
                if trigger.key == values.keys[at] and trigger.low <= values.numbers[at] < trigger.high:
                    _set_true(nodes, trigger.node, counts, row + 1, verdicts)
