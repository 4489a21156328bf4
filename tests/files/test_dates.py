from datetime import UTC, datetime

import pytest

from app.connectors.files.formats import STANDARD_INPUT
from app.connectors.files.records import read_records
from app.connectors.files.rows import DateOrder
from tests.files.reading import noted, only, read


@pytest.mark.parametrize(
    ("written", "order", "meant"),
    [
        ("2026-04-02T10:00:00+02:00", None, (2026, 4, 2, 8)),
        ("Thu, 02 Apr 2026 03:00:00 EST", None, (2026, 4, 2, 8)),
        ("2026/04/02", DateOrder.DMY, (2026, 4, 2)),
        ("02.04.2026", None, (2026, 4, 2)),
        ("2 Apr 2026", None, (2026, 4, 2)),
        ("14/03/2026", None, (2026, 3, 14)),
        ("02/04/2026", DateOrder.DMY, (2026, 4, 2)),
        ("02/04/2026", DateOrder.MDY, (2026, 2, 4)),
        ("2026", None, (2026, 1, 1)),
        ("1775088000", None, (2026, 4, 2)),
        ("1775088000000", None, (2026, 4, 2)),
        ("202603140830", None, (2026, 3, 14, 8, 30)),
        ("Sat Mar 14 2026 08:30:00 GMT+0100", None, (2026, 3, 14, 7, 30)),
        ("Sat Mar 14 2026 08:30:00 GMT-0500 (Eastern Standard Time)", None, (2026, 3, 14, 13, 30)),
    ],
)
def test_dates(written, order, meant):
    assert only(f"text;date\na;{written}\n", dates=order).published == datetime(*meant, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "cause"),
    [("02/04/2026", "--dates"), ("46114", "spreadsheet"), ("2 April", "not a date"), ("soon", "not a date")],
)
def test_a_doubtful_date_is_not_guessed(written, cause):
    (record,), (note,) = noted(f"text;date\na;{written}\n")
    assert (record.text, record.published) == ("a", None)
    assert note.startswith("file.csv, line 2: 'date' was left out")
    assert cause in note


@pytest.mark.parametrize(
    ("written", "meant"),
    [("MAR 15", (3, 15)), ("29-Feb", (2, 29)), ("MAR", (3, 1)), ("SPR", (1, 1)), ("MAY-JUN", (5, 1))],
)
def test_a_date_without_a_year_takes_it_from_the_year_column(written, meant):
    record = only(f"Title,Publication Date,Publication Year\na,{written},2024\n")
    assert record.published == datetime(2024, *meant, tzinfo=UTC)


def test_a_year_column_does_not_settle_the_order_of_day_and_month():
    (record,), (note,) = noted("Title,Date,Year\na,02/04/2024,2024\n")
    assert (record.published, "--dates" in note) == (datetime(2024, 1, 1, tzinfo=UTC), True)


@pytest.mark.parametrize("form", ["3/{}/2024", "{}/3/2024", "03-{:02}-24 10:00", "3.{}.2024", '="3/{}/2024"'])
def test_the_whole_column_settles_the_order_of_day_and_month(form):
    records, notes = noted("text,date\n" + "".join(f"a,{form.format(day)}\n" for day in range(1, 31)))
    assert [(r.published.month, r.published.day) for r in records] == [(3, day) for day in range(1, 31)]
    assert notes == []


def test_the_date_that_settles_it_may_come_last_and_the_rows_keep_their_order():
    first, bad, *rest = read("id,text,date\n1,a,3/1/2024\n2,,\n" + "3,b,3/2/2024\n" * 250 + "4,c,3/13/2024\n")
    assert (first.published.month, bad.location.line) == (3, 3)
    assert [record.published.day for record in rest] == [2] * 250 + [13]


def test_a_column_with_both_orders_settles_nothing():
    records, (note,) = noted("text,date\na,3/13/2024\nb,3/1/2024\nc,14/3/2024\n")
    assert [r.published and r.published.day for r in records] == [13, None, 14]
    assert "line 3" in note


def test_each_file_has_its_own_order(tmp_path):
    (tmp_path / "american.csv").write_text("text,date\na,3/1/2024\nb,3/13/2024\n")
    (tmp_path / "british.csv").write_text("text,date\na,1/3/2024\nb,13/3/2024\n")
    assert [record.published.month for record in read_records(tmp_path)] == [3] * 4


def test_a_pipe_goes_by_the_dates_so_far():
    records = read("text,date\na,3/1/2024\nb,3/13/2024\nc,3/2/2024\n", STANDARD_INPUT)
    assert [r.published and r.published.day for r in records] == [None, 13, 2]


def test_many_bad_dates_give_a_few_notes_and_a_count():
    records, notes = noted("text,date\n" + "a,soon\n" * 50)
    assert (len(records), len(notes)) == (50, 4)
    assert notes[-1] == "file.csv: 'date' was left out of 50 records in all"
