from datetime import UTC, datetime

import pytest

from app.connectors.feeds.dates import DateReader

MOMENT = datetime(2026, 4, 3, 18, 57, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        "2026-04-03T20:57:00+02:00",
        "2026-04-03T18:57:00.000Z",
        "2026-04-03 20:57:00 CEST",
        "2026/4/3 18:57:00",
        "2026年4月3日 18:57",
        "1775242620",
        "1775242620000",
        "Fri, 03 Apr 2026 18:57:00 GMT",
        "Fri, 03 Apr 26 14:57 EDT",
        "Fri, 03 Apr 2026 12:57:00 CST",
        "Fri, 03 Apr 2026 14:57:00 ET",
        "Fri, 03 Apr 2026 11:57:00 -700",
        "Sat, 04 Apr 2026 00:27:00 +05:30",
        "Fri, 03 Apr 2026 6:57:00 PM GMT",
        "Fri, 03 Apr 2026 20:57:00 Europe/Madrid",
        "Fri Apr 03 2026 20:57:00 GMT+0200 (Central European Summer Time)",
        "Fri Apr 03 20:57:00 +0200 2026",
        "Friday, April 3, 2026 - 6:57pm",
        "April 3, 2026 6:57 PM",
        "ven, 03 apr 2026 20:57:00 +0200",
        "03.04.2026 18:57",
    ],
)
def test_usual_forms_give_the_same_moment(text):
    assert DateReader([text]).read(text) == MOMENT


@pytest.mark.parametrize(
    "text",
    [
        "03/04/2026",
        "Fri, 03 Apr 2026 18:57:00 IST",
        "2026-04-03T18:57:00+9900",
        "1970-01-01T00:00:00Z",
        "today",
        "1405/01/14",
        "3 April",
    ],
)
def test_a_date_in_doubt_is_none(text):
    assert DateReader([text]).read(text) is None


def test_the_rest_of_the_feed_settles_a_doubt():
    assert DateReader(["30/03/2026"]).read("03/04/2026 18:57") == MOMENT
    assert DateReader(["3/30/2026"]).read("4/3/2026 18:57") == MOMENT
    assert DateReader([], "en-IN").read("Sat, 04 Apr 2026 00:27:00 IST") == MOMENT
    assert DateReader([], "zh-CN").read("Sat, 04 Apr 2026 02:57:00 CST") == MOMENT
