"""The four models as the service runs them, with its own reading of text and no language configured."""

from pathlib import Path

from app.evaluation.collection import collect
from app.evaluation.evaluate import evaluate
from app.evaluation.plan import Order, Plan, Protocol
from benchmarks.corpora import load
from benchmarks.tables import figure, table
from core.features.random_indexing import RandomIndexing

TITLE = "The four models in other languages: macro-F1"
CORPORA = ("swedish", "spanish")
PLANS = {"five folds": Plan(protocol=Protocol.FOLDS, shares=(1.0,)), "replay": Plan(protocol=Protocol.REPLAY)}


def run(folder: Path) -> None:
    rows = {}
    for corpus in CORPORA:
        collection = collect(load(folder, corpus), Order.FILE)
        for name, plan in PLANS.items():
            results = evaluate(collection, plan, RandomIndexing(), lambda done: None).models.values()
            rows[f"{corpus.title()}, {name}"] = [
                figure(result.measures.f1) + f" ({result.measures.served:.0%})" * (result.measures.served < 1)
                for result in results
            ]
    table(["Corpus", *(f"`{model}`" for model in Plan.models)], rows)
