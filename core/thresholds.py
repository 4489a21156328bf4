"""From a goal to the least margin that is delivered."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.decision import Decision, Goal
from core.evidence import Evidence


def aimed(decision: Decision, evidence: Evidence, blend: Floats, goal: Goal, per_day: float) -> Decision:
    """Move the threshold to where the sample meets the goal, in a stream of `per_day` documents.

    The labels take the place of the sample's judged documents, being more and near the threshold.
    """
    if goal.kind == "balanced" or not len(evidence.sample) or (goal.kind == "per_day" and not per_day):
        return decision
    eligible = np.ones(len(evidence.sample), bool) if goal.eligible is None else goal.eligible
    labelled, unjudged = evidence.labelled @ blend, (evidence.sample @ blend)[evidence.unjudged & eligible]
    judged = ((~evidence.unjudged & eligible).sum() + 0.5) / len(labelled)
    shares = np.concatenate([np.full(len(labelled), judged), np.ones(len(unjudged))])
    margins = np.concatenate([labelled, unjudged])
    order = np.argsort(-margins, kind="stable")
    delivered = np.cumsum(shares[order])
    if goal.kind == "per_day":
        wanted, reached = goal.target / per_day * len(eligible), delivered
    elif goal.kind == "precision":
        wanted, reached = -goal.target, -np.cumsum((shares * decision.scores(margins))[order]) / delivered
    else:
        hits = np.cumsum((shares * np.concatenate([evidence.relevant, decision.scores(unjudged)]))[order])
        wanted, reached = goal.target, hits / hits[-1]
    return replace(decision, margin_threshold=float(np.interp(wanted, reached, margins[order])))
