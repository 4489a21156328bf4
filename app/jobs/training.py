"""Train an `rbf` or `pheromone` model for a profile, keep it as a version, and perhaps promote it."""

from dataclasses import asdict

import numpy as np

from app.domain.errors import Invalid
from app.domain.jobs import training_params
from app.domain.profiles import ProfileSettings
from app.encoder.cache import encoders
from app.jobs.run import Run
from app.runtime.fitting import Fitter, shortfall
from app.runtime.vectorizer import live_contents
from app.services import deletion
from app.storage import documents, models, profiles, streams
from app.storage.database import Database
from core.arrays import Ints
from core.model import Progress
from core.models.catalog import METHODS
from core.models.comparison import compare
from core.models.trained import MAX_UNLABELLED
from core.rows import Rows
from core.text.terms import count_terms


def _unlabelled(database: Database, stream: int, labelled: Ints, progress: Progress) -> Rows:
    with database.read() as connection:
        numbers = np.setdiff1d(documents.latest(connection, stream, MAX_UNLABELLED + len(labelled)), labelled)
    parts: list[Rows] = []
    for _, contents in live_contents(database, numbers[-MAX_UNLABELLED:]):
        progress(sum(map(len, parts)) / len(numbers))
        parts.append(count_terms(contents))
    return Rows.join(parts)


def train(run: Run) -> None:
    database, job, method = run.database, run.job, METHODS[run.job.kind]
    with run.stage("reading", 0, 0.1) as progress:
        with database.read() as connection:
            state, profile = streams.read(connection, run.stream), run.profile(connection)
            serving = models.chosen_version(connection, profile)
        fitter = Fitter(database, run.stream, state.space, encoders.if_ready(state.space_encoder))
        settings = ProfileSettings.model_validate(profile.settings)
        params = training_params(job.kind, job.params)
        training, numbers, counts = fitter.examples(profile, settings)
        if lack := shortfall(job.kind, counts):
            raise Invalid(lack)
        unlabelled = _unlabelled(database, run.stream, numbers, progress)
    with run.stage("training", 0.1, 0.95 if job.promote == "always" else 0.4) as progress:
        try:
            trained = method.train(training, unlabelled, params, progress)
        except ValueError as error:
            raise Invalid(str(error)) from error
        # A version that cannot be fitted must fail here, while the old model still serves.
        trained.fit(fitter.space, training, fitter.goal(settings))
    measures, promoted = trained.measures, job.promote == "always"
    if not promoted:
        with run.stage("comparing", 0.4, 0.95) as progress:
            challenger = method.learner(unlabelled, params, lambda _: progress(0))
            incumbent = fitter.learner(profile, settings, counts)
            if serving and METHODS[serving.kind].can_train(*counts):
                # The version itself has seen the labels that are held out, so its like is trained afresh.
                its_params = training_params(serving.kind, serving.params)
                incumbent = METHODS[serving.kind].learner(unlabelled, its_params, lambda _: progress(0))
            comparison = compare(
                fitter.space, training, fitter.goal(settings), challenger, incumbent, progress
            )
        measures = measures | {name: float(value) for name, value in asdict(comparison).items()}
        promoted = job.promote == "if_better" and comparison.clear_win
    with run.write() as connection:
        current, now = run.profile(connection), streams.read(connection, run.stream)
        version = models.add_version(
            connection,
            current,
            job,
            counts.total,
            measures,
            trained.to_arrays(),
            holds_deleted=now.deletions != state.deletions,
        )
        run.succeed(connection, version=version, promoted=promoted, labels=counts.total, measures=measures)
        if promoted:
            profiles.change(connection, run.stream, [profile.number], version=version)
            if now.purged == now.deletions:
                deletion.replace_versions(connection, run.stream)
