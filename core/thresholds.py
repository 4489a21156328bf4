"""From a goal to the least margin that is delivered."""

import numpy as np

from core.arrays import Floats
from core.calibration import Curve, Span, corrected, guess
from core.models.base import Decision, Goal, Lessons
from core.space import Space

BALANCED_LOG_ODDS = -0.55
"""F1 is highest where the probability is half of that F1: a little under 0.4 for a settled profile."""
CURIOSITY = 2.8
"""Lowers those log odds, over the root of the count of relevant lessons: only deliveries bring labels."""
LEAST_LIKENESS, LIKENESS_HALVED_AT = 0.3, 60
"""With no stream to compare, one lesson admits what has this cosine with it. That sample size halves it."""
NEAR_COPY = 0.75
"""What reaches this share of a model's span is as good as a copy of a relevant lesson, and is delivered."""
FLOOD_MULTIPLE, FLOOD_ALLOWANCE = 4, 20
"""Twice the estimate and some documents more, since three lessons place their mean poorly."""
FIELD, ABOVE_FIELD, LESSONS_FOR_FIELD = 0.1, 0.42, 3
"""This share of the stream, next below the topic, is its field. A delivery is that share of the way from the
field's end to a relevant margin, once so many relevant lessons place it."""
FAINT, MOST_FAINT = 9, 0.5
"""Probabilities below this multiple of the median are overstated: their sum would swamp a rare topic."""


def decide(
    space: Space,
    lessons: Lessons,
    held_out: Floats,
    sample_margins: Floats,
    goal: Goal,
    *,
    span: Span | None = None,
) -> Decision:
    """Calibrate a model and place its threshold.

    `held_out` is each lesson's margin under a model that was not taught it. `sample_margins` is the margin of
    each document of `space.sample`, likewise held out where the model learned from it. A model that knows its
    `span` is guarded where the stream is short or has nothing on the topic.
    """
    unjudged = sample_margins[space.unjudged(lessons.keys)]
    curve = corrected(guess(lessons, held_out, unjudged, sample_margins, span), lessons, held_out, unjudged)
    count = max(float(lessons.weights[lessons.relevant].sum()), 1)
    curiosity = curve.width * CURIOSITY / count**0.5
    cut = curve.midpoint + curve.width * BALANCED_LOG_ODDS - curiosity
    if span:
        least = LEAST_LIKENESS / count**0.5 / (1 + len(sample_margins) / LIKENESS_HALVED_AT)
        lowest, highest = (span.blank + share * (span.taught - span.blank) for share in (least, NEAR_COPY))
        flood_line = _flood_line(held_out[lessons.relevant], sample_margins)
        shift = min(max(cut, lowest, flood_line), highest) - cut
        # A guard that only takes back curiosity says nothing of the odds.
        moved = shift - min(max(shift, 0), curiosity)
        curve, cut = Curve(curve.midpoint + moved, curve.width), cut + shift
    if goal.kind != "balanced" and len(sample_margins) and (goal.kind != "per_day" or space.per_day):
        cut = _aimed(goal, curve, lessons, held_out, unjudged, space)
    return Decision(1 / curve.width, -curve.midpoint / curve.width, cut)


def _flood_line(relevant: Floats, sample_margins: Floats) -> float:
    """The margin below which more would be delivered than can be relevant, or a whole field would.

    About half of what is relevant lies above the relevant lessons' mean, so that count tells the whole.
    """
    level, falling = relevant.mean(), np.sort(sample_margins)[::-1]
    topic = FLOOD_MULTIPLE * int(np.count_nonzero(falling >= level))
    if topic + FLOOD_ALLOWANCE >= len(falling):
        return -np.inf
    line = float(falling[topic + FLOOD_ALLOWANCE - 1])
    if len(relevant) < LESSONS_FOR_FIELD:
        return line
    field = falling[min(topic + int(FIELD * len(falling)), len(falling) - 1)]
    return max(line, float(field + ABOVE_FIELD * (level - field)))


def _aimed(
    goal: Goal, curve: Curve, lessons: Lessons, held_out: Floats, unjudged: Floats, space: Space
) -> float:
    """The cut at which the space's sample meets the goal.

    The lessons take the place of the sample's judged documents, being more and near the threshold.
    """
    judged = (len(space.sample_keys) - len(unjudged) + 0.5) / len(lessons)
    shares = np.concatenate([np.full(len(lessons), judged), np.ones(len(unjudged))])
    margins = np.concatenate([held_out, unjudged])
    order = np.argsort(-margins)
    delivered = np.cumsum(shares[order])
    if goal.kind == "per_day":
        return float(np.interp(goal.target / space.per_day, delivered / delivered[-1], margins[order]))
    if goal.kind == "precision":
        hits = np.cumsum((shares * curve.probabilities(margins))[order])
        return float(np.interp(-goal.target, -hits / delivered, margins[order]))
    hits = np.cumsum((shares * np.concatenate([lessons.relevant, _unseen(curve, unjudged)]))[order])
    return float(np.interp(goal.target, hits / hits[-1], margins[order]))


def _unseen(curve: Curve, unjudged: Floats) -> Floats:
    """How much of a relevant document each unjudged one counts as, towards recall."""
    probabilities = curve.probabilities(unjudged)
    faint = min(FAINT * float(np.median(probabilities)), MOST_FAINT) if len(unjudged) else 0
    return probabilities**2 / (probabilities + faint + 1e-12)
