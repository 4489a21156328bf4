"""`tamiz evaluate`: how well each model would filter a labelled file."""

from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import display, options
from app.cli.exits import CommandError, Exit
from app.cli.tally import Tally
from app.connectors.files.rows import UnreadableError
from app.domain.choices import ModelName
from app.domain.plurals import counted
from app.evaluation.plan import EvaluationError, Order, Plan, Protocol

if TYPE_CHECKING:
    from app.evaluation.results import Evaluation
    from app.runtime.vectorizer import Embed
    from app.settings import Settings


def evaluate(
    file: Annotated[Path, typer.Argument(exists=True, help="Documents with `relevant` or `topics`.")],
    protocol: Annotated[
        Protocol, typer.Option(help="Replay the file as a stream with feedback, or cross-validate.")
    ] = Plan.protocol,
    model: Annotated[list[ModelName] | None, typer.Option(help="A model to measure; all by default.")] = None,
    topic: Annotated[list[str] | None, typer.Option(help="A topic to measure; may be repeated.")] = None,
    max_topics: Annotated[
        int, typer.Option(min=1, help="Without --topic: how many of the commonest.")
    ] = Plan.max_topics,
    examples: Annotated[
        int, typer.Option(min=1, help="In a replay: the relevant examples that a profile starts from.")
    ] = Plan.examples,
    folds: Annotated[int, typer.Option(min=2, max=20, help="In cross-validation: how many.")] = Plan.folds,
    order: Annotated[
        Order | None, typer.Option(help="The stream's order: by date if all have one, else random.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="Read no more documents than this.")] = 20_000,
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write an HTML report with learning curves here.")
    ] = None,
    format: options.InputFormat = None,
    encoding: options.Encoding = None,
    dates: options.Dates = None,
    columns: options.ColumnChoices = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare the models on a labelled file. Needs no service, and changes none."""
    from app.process import read_settings

    # Before NumPy is imported, because this also limits its threads.
    settings = read_settings()
    from app.connectors.files.records import read_records
    from app.evaluation import evaluate as evaluation
    from app.evaluation.collection import collect

    if report and not report.parent.is_dir():
        raise CommandError(f"--report: there is no folder {report.parent}; make it first.", Exit.USAGE)
    if report and report.resolve() == file.resolve():
        raise CommandError("--report would overwrite the file to evaluate; name another.", Exit.USAGE)
    plan = Plan(
        protocol=protocol,
        models=tuple(dict.fromkeys(model or Plan.models)),
        topics=tuple(dict.fromkeys(topic or ())),
        max_topics=max_topics,
        examples=examples,
        folds=folds,
    )
    tally = Tally()
    with display.progress_bar() as bar:
        task = bar.add_task("Evaluating", total=1)
        try:
            reading = replace(options.reading(format, encoding, dates, columns), strict_labels=True)
            records = tally.accepted(read_records(file, reading))
            collection = collect(islice(records, limit), order)
            if next(records, None):
                first = counted(limit, "document is", "documents are")
                display.note(f"Only the first {first} used; raise --limit for more.")
            collection = replace(collection, embed=_encoder(settings, len(collection)))
            result = evaluation.evaluate(
                collection, plan, settings.indexing, lambda done: bar.update(task, completed=done)
            )
        except (EvaluationError, UnreadableError) as error:
            raise CommandError(display.printable(f"{file}: {error}."), Exit.USAGE) from error
    _print(result, name_left_out=bool(topic), as_json=as_json)
    if report:
        _write_report(result, file, report)
    tally.check()


def _encoder(settings: Settings, documents: int) -> Embed | None:
    """The sentence encoder, where the service would use it on so many documents."""
    from app.encoder.cache import encoders
    from app.encoder.files import EncoderError
    from app.services.encoder_use import MAX_PER_HOUR

    if settings.encoder == "off":
        return None
    if settings.encoder == "auto" and documents > MAX_PER_HOUR:
        display.note(
            f"Over {MAX_PER_HOUR:,} documents, the sentence encoder is used only with TAMIZ_ENCODER=on."
        )
        return None
    display.note("Loading the sentence encoder. TAMIZ_ENCODER=off measures without it.")
    try:
        return encoders.fetched(settings.encoder_model)
    except EncoderError as error:
        display.note(f"Measuring without the sentence encoder. {error.detail}")
        return None


def _print(result: Evaluation, *, name_left_out: bool, as_json: bool) -> None:
    from app.evaluation.results import HEADINGS

    if as_json:
        display.print_json(asdict(result))
        return
    typer.echo(f"{result.scope}\n{result.method}\n")
    headings = ["Model", *HEADINGS]
    rows = (
        dict(zip(headings, [model, *outcome.measures.cells()], strict=True))
        for model, outcome in result.models.items()
    )
    display.print_items(rows, {heading: heading for heading in headings})
    if any(outcome.measures.served < 1 for outcome in result.models.values()):
        typer.echo("\nWhere a model served under 100%, adaptive stood in while it had too few labels.")
    if name_left_out:
        for topic, reason in result.left_out.items():
            display.note(f"{topic} is left out: {reason}.")
    elif result.left_out:
        display.note(f"Topics left out: {len(result.left_out):,}. --json and --report say why.")


def _write_report(result: Evaluation, file: Path, report: Path) -> None:
    from app.evaluation.report import render

    try:
        report.write_text(render(result, file.name), encoding="utf-8", errors="replace")
    except OSError as error:
        raise CommandError(f"--report: cannot write {report}: {error.strerror}.") from error
    display.note(f"The report is in {report}.")
