"""Store unjudged deliveries as implicit labels, for a profile that is only ever labelled one way."""

from itertools import islice

from app.jobs.run import Run
from app.services import job_triggers
from app.storage import implicit_labels, labels, matches, profiles
from app.storage.match_reader import MatchReader
from core.implicit_feedback import implicit_count, implicit_label


def freeze(run: Run) -> None:
    with run.write() as connection:
        profile = run.profile(connection)
        up, down, unjudged = job_triggers.delivery_counts(connection, profile)
        after = max(profile.born_after, labels.last_set_aside(connection, profile.number))
        judged = set(labels.in_force(connection, profile.number).documents.tolist())
        delivered = MatchReader(connection, after).arrivals(profile.number, newest_first=True)
        count, relevant = implicit_count(up, down, unjudged), bool(implicit_label(up, down, unjudged))
        latest = islice((arrival for arrival in delivered if arrival not in judged), count)
        documents = set(matches.documents_of(connection, list(latest)).values())
        implicit_labels.replace(connection, profile.number, dict.fromkeys(documents, relevant))
        profiles.change(connection, run.stream, [profile.number], implied_at=unjudged if documents else 0)
        run.succeed(connection, documents=len(documents))
