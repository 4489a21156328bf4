import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.query.parsing import QueryError, parse
from core.query.percolator import Percolator
from core.query.tree import written
from core.query.values import Subject
from core.rules import Rules


def is_match(query, title="", **fields):
    return Percolator.of([parse(query)]).match([Subject(title, "", **fields)])[0, 0]


@pytest.mark.parametrize(
    ("phrase", "holding", "lacking"),
    [
        ("C++", "Written in c++17", "Vitamin C helps"),
        ("C#", "C#, again", "C and C++"),
        (".NET", "Built on ASP.Net", "Net profit rose at php.net"),
        ("US", "U.S. tariffs", "Join us"),
        ("U.S.", "US-made cars", "Join us"),
        ("AI", "AI's future", "Je n’ai rien fait"),
        ("IBM", "IBM™은", "IBMers"),
        ("NATO", "Nato meets", "senator"),
        ("NEW YORK", "New York", "York"),
        ("AT&T", "at&t rises", "at T-Mobile"),
        ("Nestle", "Nestle\u0301 recalls", "Nestles"),
        ("Nestlé", "NESTLE", "nest le"),
        ("istanbul", "İstanbul", "Istanbulites"),
        ("ISPARTA", "ısparta", "sparta"),
        ("Versicherung", "Ver\u00adsi\u00adche\u00adrung", "Ver sicherung"),
        ("final", "ﬁnal ＦＩＮＡＬ", "finally"),
        ("삼성", "삼성은 실적을", "신삼성 삼선"),
        ("利率", "央行宣布下调利率", "利益率"),
        ("ガス", "天然ｶﾞｽの価格", "カス"),
        ("price war", "Price-WAR, 2027!", "price of war"),
        ("rate", "a rate", "rates"),
    ],
)
def test_words_are_read_as_people_mean_them(phrase, holding, lacking):
    for title, expected in (holding, True), (lacking, False):
        assert is_match(f'"{phrase}"', title) == expected
        assert (Rules(must=(phrase,)).deciding(Subject(title, "")) is None) == expected


def test_a_phrase_does_not_run_from_the_title_into_the_text():
    percolator = Percolator.of([parse('"price war"'), parse('"price war"~3'), parse("price war")])
    assert percolator.match([Subject("price", "war")]).tolist() == [[False, False, True]]


@pytest.mark.parametrize(
    ("query", "meaning"),
    [
        ("a b OR c d", "(a AND b) OR (c AND d)"),
        ("a OR b AND c", "a OR (b AND c)"),
        ("a OR b NOT c", "(a OR b) AND NOT c"),
        ("a OR b AND NOT c", "a OR (b AND NOT c)"),
        ("+a -b c^2", "(a AND c) AND NOT b"),
        ("Procter & Gamble - sales", "Procter AND Gamble AND sales"),
        ("title:(a OR “b c”)", 'title:a OR title:"b c"'),
    ],
)
def test_how_operators_bind(query, meaning):
    assert written(parse(query)) == meaning


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("place.region:eu", True),
        ("Author:smith", False),
        ('author:"ann smith"', True),
        ("author:ann*", True),
        ("missing:*", False),
        ("open:true", True),
        ("change:-5", True),
        ("change:[-6 TO -5]", True),
        ("change:{-6 TO -5}", False),
        ("price:>=1.5", True),
        ("price:>1.5", False),
        ("due:[2024-01 TO 2024-05]", True),
        ("due:<2024-05-31", False),
        ("metadata.title:dr", True),
        ("published:1970-01-02", True),
        ("published:[* TO 1970-01-02T00:00:00Z}", False),
    ],
)
def test_fields(query, expected):
    metadata = {"place": {"region": "EU"}, "author": "Ann  Smith", "open": True, "change": -5.0}
    metadata |= {"price": "1.50", "due": "2024-05-31T10:00:00Z", "title": "Dr", "missing": None}
    assert is_match(query, dated=86_400, metadata=metadata) == expected


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("oil AND (gas OR coal", "character 9, '(gas OR coal': close this bracket"),
        ('oil "price war', "character 5, '\"price war': close this quotation"),
        ("oil AND", "the end: the query is unfinished"),
        ("oil AND OR gas", "character 9"),
        ("oil)", "character 4"),
        ("oil g*", "character 5, 'g*': give 2 to 60"),
        ("*oil", "* can only end a word"),
        ("wom?n", "? is not supported"),
        ("oil~2", "fuzzy"),
        ("/oi./", "regular expressions"),
        ("oil NEAR/5 gas", '"two words"~5'),
        ("oil || gas", "write AND, OR or NOT"),
        ('"oil gas"~101', "at most 100"),
        ('"oil gas"~1.5', "whole number"),
        ("published:[soon TO *]", "give dates"),
        ("year:[2024 TO 2020]", "lower bound first"),
        ("title:[a TO b]", "a range needs"),
        ("oil OR 🚀", "at least one letter"),
        pytest.param("(" * 3000 + "oil" + ")" * 3000, "at most 20 deep", id="brackets"),
        pytest.param("NOT " * 2000 + "oil", "at most 20 deep", id="negations"),
        pytest.param("oil " * 2501, "within 10,000", id="length"),
        pytest.param("oil* " * 201, "at most 200 prefixes", id="prefixes"),
    ],
)
def test_a_bad_query_names_the_place_and_the_remedy(query, message):
    with pytest.raises(QueryError, match=re.escape(message)):
        parse(query)


PIECES = [*'()[]{}"~^*:-+\\/<>=. ', " AND ", " OR ", "NOT ", " TO ", "oil", "5", "title:", "x:", "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=9))
@settings(max_examples=500, derandomize=True, deadline=None)
def test_any_text_is_matched_or_refused(pieces):
    try:
        outcome = str(is_match("".join(pieces), "oil"))
    except QueryError as error:
        outcome = str(error)
    assert re.match("True|False|at ", outcome)
