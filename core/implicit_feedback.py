"""Implicit feedback from someone who only ever labels one way: the other deliveries were the other way.

Without it, a profile that gets only irrelevant labels falls silent, and one with only relevant ones widens.
"""

from core.hyperparameters import HAND_SET

MAX_IMPLICIT = 1000
"""Only the latest unjudged deliveries count."""
GROWTH = 0.2
"""How much the unjudged deliveries grow between two jobs."""


def implicit_label(up: int, down: int, unjudged: int) -> bool | None:
    """Whether unjudged deliveries count as relevant, given the labels on the others, or else None.

    >>> [implicit_label(*counts) for counts in [(0, 5, 12), (20, 0, 12), (20, 0, 80), (20, 1, 12)]]
    [True, False, None, None]
    """
    if up == 0 and down >= HAND_SET.implicit_min_irrelevant:
        return True
    if down == 0 and up >= max(HAND_SET.implicit_min_relevant, HAND_SET.implicit_min_share * (up + unjudged)):
        return False
    return None


def implicit_count(up: int, down: int, unjudged: int) -> int:
    """How many of its latest unjudged deliveries a profile learns from."""
    return 0 if implicit_label(up, down, unjudged) is None else min(unjudged, MAX_IMPLICIT)


def is_due(frozen_at: int, up: int, down: int, unjudged: int) -> bool:
    """Whether to freeze the implicit labels anew. Ask after a label: deliveries since then may be unread.

    `frozen_at` is how many deliveries were unjudged when they were last frozen, or 0 if there are none.
    """
    if not implicit_count(up, down, unjudged):
        return frozen_at > 0
    return unjudged > frozen_at * (1 + GROWTH)
