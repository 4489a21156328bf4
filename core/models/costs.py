"""Second thoughts on what each mistake costs the default model, once a first fit shows how things lie."""

import numpy as np

from core.arrays import Flags, Floats, median
from core.calibration import BEST_SHARE, near_misses
from core.models.emphasis import for_contest
from core.models.hinge import Teacher, Weights
from core.space import Space

DOUBTED, SHED = 0.3, 0.7
"""A background document fades out between these shares of the way from the usual margin to a relevant one."""
FEW_ALIKE, MANY_ALIKE, CROWDED = 0.09, 0.15, 3.0
"""When so large a share of the background is somewhat alike, it shares a field with the lessons, not a topic.
Telling the two apart then takes a background that costs up to so many times more."""
CONTESTED_FROM, CONTESTED_AT = 0.5, 0.62
"""When near misses are this share of the lessons on a topic, the person wants only a part of it."""
CONTEST_HALF_AT = 3.0
"""With this many relevant lessons a contest counts half: fewer do not yet show the topic."""
CONTESTED_IRRELEVANT, CONTESTED_BACKGROUND = 0.2, 0.02
"""The shares of those two costs that are left in a contest: pressing on near misses unlearns the topic."""


def reconsider(
    space: Space, weights: Weights, taught: Teacher, strengths: Floats, background: Teacher
) -> Weights:
    """Change both teachers, and give the weights to go on from. `strengths` are the lessons' own weights."""
    lesson_margins, background_margins = taught.held_out(weights), background.held_out(weights)
    background.costs *= _shedding(lesson_margins[taught.relevant], background_margins)
    if not (contest := _contest(lesson_margins, taught.relevant, strengths, background_margins)):
        return weights
    taught.costs[~taught.relevant] *= CONTESTED_IRRELEVANT**contest
    background.costs *= CONTESTED_BACKGROUND**contest
    before, after = taught.emphasis, for_contest(space, taught.emphasis, contest)
    taught.emphasise(after)
    background.emphasise(after)
    return Weights(*(part * new / old for part, new, old in zip(weights, after, before, strict=True)))


def _shedding(relevant: Floats, background: Floats) -> Floats:
    """From held-out margins, what is left of each background document's cost.

    One that looks relevant stops counting as irrelevant, and a crowd is pressed harder.
    """
    usual = median(background)
    # One lesson held out leaves nothing to find it by, so the sample's best documents set the level.
    likeness = (background - usual) / max(max(relevant.mean(), background.max()) - usual, 1e-6)
    alike = np.clip(likeness / DOUBTED - 0.5, 0, 1).mean() if len(relevant) > 1 else 0
    left: Floats = np.clip((SHED - likeness) / (SHED - DOUBTED), 0, 1)
    return left * np.interp(alike, (FEW_ALIKE, MANY_ALIKE), (1, CROWDED))


def _contest(held_out: Floats, relevant: Flags, weights: Floats, background: Floats) -> float:
    """From 0 to 1, how far the irrelevant lessons are on the very topic of the relevant, as in a review."""
    usual, count = median(background), weights[relevant].sum()
    level = max(held_out[relevant].mean() - usual, BEST_SHARE * (background.max() - usual) / count, 1e-6)
    misses = near_misses((held_out[~relevant] - usual) / level, weights[~relevant])
    contest = np.interp(misses / (misses + count), (CONTESTED_FROM, CONTESTED_AT), (0, 1))
    return float(contest * count / (count + CONTEST_HALF_AT))
