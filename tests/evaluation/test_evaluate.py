import csv
import json
import random
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from app.cli.main import app
from app.connectors.files.records import Record
from app.connectors.files.rows import Location
from app.evaluation.collection import collect
from app.evaluation.plan import Order
from tests import news

STORIES = [(topic, news.text(topic, number)) for topic in news.TOPICS for number in range(30)]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("TAMIZ_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("TAMIZ_INDEXING_MAX_TERMS", "1000")

    def evaluate(rows, *options, header=("labels", "text")):
        with (tmp_path / "news.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return CliRunner().invoke(app, ["evaluate", str(tmp_path / "news.csv"), *options])

    return evaluate


def results(outcome):
    assert outcome.exit_code == 0, outcome.output
    return json.loads(outcome.stdout)


@pytest.mark.parametrize("protocol", ["replay", "folds"])
def test_all_models_are_measured_on_a_file_sorted_by_label(run, protocol):
    found = results(run(STORIES, "--protocol", protocol, "--folds", "2", "--max-topics", "1", "--json"))
    assert list(found["models"]) == ["adaptive", "centroid", "rbf", "pheromone"]
    assert (len(found["topics"]), len(found["left_out"])) == (1, 5)
    for result in found["models"].values():
        assert result["measures"]["f1"] > 0.7
        assert len(result["curve"]) >= 5


@pytest.mark.parametrize("protocol", ["replay", "folds"])
def test_labels_that_mean_nothing_cannot_be_learned(run, protocol):
    rng = random.Random(0)
    rows = [(rng.choice("abcd"), text) for _, text in STORIES]
    found = results(
        run(
            rows + [(label, f" {text} ") for label, text in rows],
            "--protocol",
            protocol,
            "--folds",
            "2",
            "--topic",
            "a",
            "--json",
        )
    )
    assert found["documents"] == len(STORIES)
    assert all(result["measures"]["average_precision"] < 0.5 for result in found["models"].values())


def test_a_model_with_too_few_labels_shows_that_it_did_not_serve(run):
    outcome = run(STORIES[24:], "--protocol", "folds", "--folds", "2", "--topic", "rates", "--model", "rbf")
    assert next(line for line in outcome.stdout.splitlines() if line.startswith("rbf")).endswith(" 0%")
    assert "adaptive stood in" in outcome.stdout


def test_documents_without_an_answer_do_not_count(run):
    rows = [
        ("" if n % 2 else "yes" if topic == "film" else "no", text) for n, (topic, text) in enumerate(STORIES)
    ]
    options = "--protocol", "folds", "--folds", "2", "--model", "adaptive", "--json"
    found = results(run(rows, *options, header=("relevant", "text")))
    assert found["topics"] == {"relevant": 15}
    assert found["models"]["adaptive"]["measures"]["precision"] > 0.9


def test_topics_beside_yes_and_no_are_measured_only_when_named(run):
    rows = [("yes" if topic == "film" else "no", topic, text) for topic, text in STORIES]
    options = "--model", "adaptive", "--json"
    header = "relevant", "category", "text"
    assert list(results(run(rows, *options, header=header))["topics"]) == ["relevant"]
    assert list(results(run(rows, *options, "--topic", "rates", header=header))["topics"]) == ["rates"]


def test_the_report_stands_alone_and_keeps_names_as_text(run, tmp_path):
    rows = [(f"<script>{topic}</script>", text) for topic, text in STORIES]
    outcome = run(rows, "--model", "adaptive", "--max-topics", "2", "--report", str(tmp_path / "report.html"))
    assert outcome.exit_code == 0
    page = (tmp_path / "report.html").read_text()
    assert page.count("Learning curves: ") == 3
    assert "&lt;script&gt;film" in page
    assert not any(part in page for part in ("<script", "http", "src="))


def test_a_bad_row_is_named_and_the_others_are_measured(run):
    rows = [("banana", "wheat"), *(("yes" if topic == "film" else "no", text) for topic, text in STORIES)]
    outcome = run(rows, "--model", "adaptive", header=("relevant", "text"))
    assert outcome.exit_code == 3
    assert "line 2" in outcome.stderr
    assert "180 documents" in outcome.stdout


@pytest.mark.parametrize(
    ("rows", "options", "advice"),
    [
        ([], [], "holds no documents"),
        ([("", "wheat")], [], "--column relevant="),
        (STORIES[:30], [], "marked irrelevant"),
        (STORIES[::10], [], "--protocol folds"),
        (STORIES[::10], ["--protocol", "folds"], "5 folds need 5 relevant"),
        (STORIES, ["--topic", "sport"], "the commonest are film"),
        (STORIES, ["--order", "date"], "--order file"),
        (STORIES, ["--report", "no/such/report.html"], "no folder"),
        (STORIES, ["--column", "colour=text"], "the fields are"),
    ],
)
def test_what_cannot_be_measured_says_what_to_do(run, rows, options, advice):
    outcome = run(rows, *options)
    assert outcome.exit_code == 2
    assert advice in outcome.stderr


def record(text, day=None, **fields):
    published = day and datetime(2026, 1, day, tzinfo=UTC)
    return Record(location=Location("file"), text=text, published=published, **fields)


def test_dated_documents_go_by_date():
    records = [record("late", 3), record("early", 1), record("between", 2)]
    assert [text for _, text in collect(records).contents] == ["early", "between", "late"]
    assert [text for _, text in collect(records, Order.FILE).contents] == ["late", "early", "between"]


def test_each_profile_of_an_export_is_a_topic_and_the_last_answer_wins():
    answers = [
        ("wheat", "farm", False),
        ("wheat", "farm", True),
        ("wheat", "money", False),
        ("oil", "money", True),
    ]
    collection = collect([record(text, profile=p, relevant=r) for text, p, r in answers], Order.FILE)
    assert [part.tolist() for part in collection.truth("farm")] == [[True, False], [True, False]]
    assert [part.tolist() for part in collection.truth("money")] == [[False, True], [True, True]]


def test_a_topic_is_one_in_any_case():
    collection = collect([record("a", 1, topics=["Rail"]), record("b", 2, topics=["rail"])])
    assert collection.topics() == ["Rail"]
    assert collection.truth(collection.canonical_name("RAIL")).relevant.tolist() == [True, True]
