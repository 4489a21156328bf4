"""Choose the topics that a protocol can measure, run it, and gather the results."""

from app.evaluation import cross_validation, replay
from app.evaluation.collection import Collection, Truth
from app.evaluation.plan import EvaluationError, Plan, Protocol
from app.evaluation.results import Evaluation, Measures, ModelResult
from core.features.random_indexing import RandomIndexing
from core.model import Progress

PROTOCOLS = {Protocol.REPLAY: replay, Protocol.FOLDS: cross_validation}


def _skip_reason(truth: Truth, plan: Plan) -> str | None:
    if not (truth.judged & ~truth.relevant).any():
        return (
            "no document is marked irrelevant, so delivering everything would be perfect; add some that are"
        )
    reason: str | None = PROTOCOLS[plan.protocol].skip_reason(truth, plan)
    return reason


def _choose(collection: Collection, plan: Plan) -> tuple[dict[str, Truth], dict[str, str]]:
    """The topics to measure, and the reasons against the others."""
    topics, named = collection.topics(), [collection.canonical_name(topic) for topic in plan.topics]
    if not topics:
        raise EvaluationError(
            "no document has a label; add a column `relevant` (yes or no) or `topics` (names), "
            "or name yours with --column relevant=NAME"
        )
    if unknown := [topic for topic in named if topic not in topics]:
        raise EvaluationError(
            f"no document has the topic {unknown[0]!r}; the commonest are {', '.join(topics[:10])}"
        )
    chosen: dict[str, Truth] = {}
    left_out: dict[str, str] = {}
    for topic in named or sorted(topics, key=lambda topic: topic not in collection.answers):
        if collection.answers and topic not in collection.answers and not named:
            left_out[topic] = "the file's yes or no is measured instead; name it with --topic"
        elif len(chosen) == plan.max_topics and not named:
            left_out[topic] = "it is beyond --max-topics"
        elif reason := _skip_reason(truth := collection.truth(topic), plan):
            left_out[topic] = reason
        else:
            chosen[topic] = truth
    if not chosen:
        topic, reason = next(iter(left_out.items()))
        raise EvaluationError(f"no topic can be measured. For {topic!r}, {reason}")
    return chosen, left_out


def evaluate(collection: Collection, plan: Plan, settings: RandomIndexing, progress: Progress) -> Evaluation:
    protocol = PROTOCOLS[plan.protocol]
    truths, left_out = _choose(collection, plan)
    results = protocol.run(collection, truths, plan, settings, progress)
    models = {}
    for model in map(str, plan.models):
        topics = {topic: results[model, topic] for topic in truths}
        curve = protocol.mean_curve([result.curve for result in topics.values()])
        models[model] = ModelResult(
            Measures.mean(result.measures for result in topics.values()), curve, topics
        )
    rows = protocol.measured_rows(len(collection))
    return Evaluation(
        protocol=str(plan.protocol),
        method=protocol.describe(plan),
        curve_axis=protocol.CURVE_AXIS,
        documents=len(collection),
        order=str(collection.order),
        topics={topic: int(truth.relevant[rows].sum()) for topic, truth in truths.items()},
        left_out=left_out,
        models=models,
    )
