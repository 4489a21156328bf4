"""Goals, from the first file on."""

import time

import numpy as np
import pytest
import sqlalchemy as sa

from app.jobs import maintenance
from app.storage import tables
from core.rate import DAY
from tests import news
from tests.services import on_sqlite

START = time.time() - 30 * DAY


def dated(stories, first_day, last_day):
    days = np.linspace(first_day, last_day, len(stories))
    return [
        story | {"published": START + day * DAY} for story, day in zip(stories, days.tolist(), strict=True)
    ]


def delivered(api, stories):
    return [result["id"] for result in api.post(*stories) if result["matches"]]


@pytest.mark.parametrize("rules", [{}, {"never": ["silo"]}], ids=["no rules", "rules"])
@on_sqlite
def test_a_daily_goal_is_what_arrives_and_passes_the_rules_despite_a_backlog(api, rules):
    api.profile("wheat", description="wheat harvest silo", goal={"per_day": 8}, rules=rules)
    api.post(*dated(news.stream(150), -200, 0))
    counts = []
    for day in range(8):
        api.settle()
        counts.append(len(delivered(api, dated(news.stream(50, 150 + 50 * day), day + 0.01, day + 1))))
    assert np.mean(counts[1:]) == pytest.approx(8, rel=0.25)


@on_sqlite
def test_a_daily_goal_follows_arrivals_where_dates_say_nothing(api):
    api.profile("wheat", description="wheat harvest", goal={"per_day": 8})
    counts = []
    for day, size in enumerate([200, *[40] * 7]):
        counts.append(len(delivered(api, dated(news.stream(size, 200 * day), 0, 0))))
        api.settle()
        maintenance.follow_rate(api.database, api.settings)
        api.settle()
        with api.database.write() as connection:
            connection.execute(
                sa.update(tables.documents).values(arrived_at=tables.documents.c.arrived_at - DAY)
            )
    assert np.mean(counts[2:]) == pytest.approx(8, rel=0.25)


def test_the_first_file_is_filtered_like_any_other(api):
    api.profile("wheat", examples=[news.text("wheat", number) for number in range(900, 903)])
    found = delivered(api, news.stream(40))
    assert sum(id.startswith("wheat") for id in found) >= max(36, 0.9 * len(found))


@on_sqlite
def test_the_first_file_follows_a_daily_goal_within_the_rules(api):
    api.profile("wheat", description="wheat harvest", goal={"per_day": 8}, rules={"allow_sources": ["wire"]})
    stories = [story | {"source": "blog" if at % 5 else "wire"} for at, story in enumerate(news.stream(100))]
    assert len(delivered(api, stories)) == pytest.approx(8, rel=0.25)


@on_sqlite
@pytest.mark.parametrize(("days", "expected"), [(0, 5), (4, 20)])
def test_the_first_file_follows_a_daily_goal(api, days, expected):
    api.profile("wheat", description="wheat harvest", goal={"per_day": 5})
    assert len(delivered(api, dated(news.stream(100), 0, days))) == pytest.approx(expected, rel=0.25, abs=3)
