"""An evaluation as one HTML page that needs nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import floor, log10

from jinja2 import Environment, PackageLoader, StrictUndefined

from app.evaluation.results import HEADINGS, Evaluation, ModelResult, Point, TopicResult


@dataclass(frozen=True)
class Chart:
    """Learning curves by model, over an axis from 0 to `end`."""

    curves: dict[str, list[Point]]
    ticks: list[int]

    @classmethod
    def of(cls, results: Mapping[str, ModelResult | TopicResult]) -> Chart:
        curves = {model: result.curve for model, result in results.items()}
        most = max(point.at for curve in curves.values() for point in curve)
        power = 10 ** max(floor(log10(most / 5)), 0)
        step = next(power * factor for factor in (1, 2, 5, 10) if 5 * power * factor >= most)
        return cls(curves, [step * number for number in range(6) if step * (number - 1) < most])

    @property
    def end(self) -> int:
        return self.ticks[-1]


def render(evaluation: Evaluation, name: str) -> str:
    """The report on the file called `name`."""
    pages = Environment(
        loader=PackageLoader("app.evaluation", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    by_topic = {
        topic: Chart.of({model: result.topics[topic] for model, result in evaluation.models.items()})
        for topic in evaluation.topics
    }
    return pages.get_template("report.html").render(
        name=name,
        evaluation=evaluation,
        headings=HEADINGS,
        overall=Chart.of(evaluation.models),
        charts=by_topic,
    )
