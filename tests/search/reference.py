"""The meaning of a query, stated plainly, and random queries and documents to hold the product to it.

It shares no code with the product, and knows only the scripts and the punctuation of the words below.
"""

import re
import unicodedata
from datetime import datetime
from functools import cache
from typing import NamedTuple

_WORDS = """
    oil Oil oils oilfield price prices war bank Bank banker the of US us U.S. AI ai C C++ C# AT&T
    Nestlé nestle İstanbul istanbul Straße strasse 737 .NET net 央行 央行利率 利率 行 삼성 삼성은 신삼성
"""
WORDS = _WORDS.split()
PREFIXES = ["oi", "oil", "pric", "bank", "nest", "ist", "73"]
SOURCES, TAGS = ["wire", "Wire", "wire-2", "blog", None], ["energy", "Energy", "energy policy", "banks"]
_TOKEN = re.compile(r"(?:[A-Z]\.){2,}|[\u4e00-\u9fff\uac00-\ud7a3]|\.?[\w&]+(?:\+\+|#|\*)?")


class Token(NamedTuple):
    text: str
    marks: set


@cache
def tokens(text):
    found = []
    for match in _TOKEN.finditer(text):
        word = match[0]
        marks = {
            "acronym": re.fullmatch(r"[A-Z]{2,3}|([A-Z]\.)+", word),
            "dot": word[0] == ".",
            "first syllable": word >= "\uac00" and not text[: match.start()][-1:].isalpha(),
        }
        plain = re.sub("[\u0300-\u036f.]", "", unicodedata.normalize("NFD", word.casefold()))
        found.append(Token(plain, {name for name, has in marks.items() if has}))
    return found


def _is_match(wanted, found):
    if wanted.text.endswith("*"):
        return found.text.startswith(wanted.text[:-1])
    return wanted.text == found.text and wanted.marks <= found.marks


def _holds(window, phrase):
    # Only a dot that begins a phrase is required.
    wanted = [
        token._replace(marks=token.marks - {"dot"}) if at else token
        for at, token in enumerate(tokens(phrase))
    ]
    starts = range(len(window) - len(wanted) + 1)
    return any(all(map(_is_match, wanted, window[start:], strict=False)) for start in starts)


def _are_near(text, words, slop):
    distinct = {str(tokens(word)): word for word in words}.values()
    size = sum(len(tokens(word)) for word in distinct) + slop
    return any(all(_holds(text[at : at + size], word) for word in distinct) for at in range(len(text)))


def matches(query, document):
    metadata = document.get("metadata", {})
    match query:
        case "AND", operands:
            return all(matches(operand, document) for operand in operands)
        case "OR", operands:
            return any(matches(operand, document) for operand in operands)
        case "NOT", operand:
            return not matches(operand, document)
        case "phrase", field, words:
            return any(_holds(text, " ".join(words)) for text in _texts(document, field))
        case "near", field, words, slop:
            return any(_are_near(text, words, slop) for text in _texts(document, field))
        case "value", field, value:
            values = metadata.get("tags", []) if field == "tags" else filter(None, [document["source"]])
            return any(re.fullmatch(value.replace("*", ".*"), each, re.IGNORECASE) for each in values)
        case "range", "year", low, high:
            return "year" in metadata and low <= metadata["year"] <= high
        case "range", "published", low, high:
            return low <= str(datetime.fromisoformat(document["published"]).date()) <= high


def _texts(document, field):
    return [tokens(document[name]) for name in ([field] if field else ["title", "text"])]


def written(query):
    match query:
        case "AND" | "OR" as operator, operands:
            return f"({f' {operator} '.join(map(written, operands))})"
        case "NOT", operand:
            return f"NOT {written(operand)}"
        case "range", field, low, high:
            return f"{field}:[{low} TO {high}]"
        case "value", field, value:
            return f'{field}:"{value}"' if " " in value else f"{field}:{value}"
        case kind, field, words, *slop:
            text = f'"{" ".join(words)}"' if len(words) > 1 else words[0]
            return f"{field}:" * bool(field) + text + (f"~{slop[0]}" if kind == "near" else "")


def random_query(rng, depth=3):
    def words(count):
        return [f"{rng.choice(PREFIXES)}*" if rng.random() < 0.2 else rng.choice(WORDS) for _ in range(count)]

    field, kind = rng.choice([None, None, None, "title", "text"]), rng.randrange(14 if depth else 8)
    if kind < 4:
        return "phrase", field, words(rng.choice([1, 1, 2, 2, 3]))
    if kind < 6:
        return "near", field, words(rng.randint(2, 3)), rng.randrange(5)
    if kind == 6:
        return "value", *rng.choice(
            [("source", "wire"), ("source", "wi*"), *(("tags", t) for t in [*TAGS, "ene*", "*"])]
        )
    if kind == 7:
        days = sorted(f"2024-03-0{rng.randint(1, 9)}" for _ in range(2))
        return "range", *rng.choice([("year", 2020, rng.randint(2020, 2024)), ("published", *days)])
    if kind < 10:
        return "NOT", random_query(rng, depth - 1)
    return rng.choice(["AND", "OR"]), [random_query(rng, depth - 1) for _ in range(rng.randint(2, 3))]


def random_document(rng, id):
    def text(most):
        words = rng.choices(WORDS, k=rng.randint(1, most))
        return "".join(word + rng.choice([" ", " ", ", ", " - ", "\n"]) for word in words)

    metadata = {"year": rng.randint(2018, 2025), "tags": rng.sample(TAGS, rng.randrange(3))}
    return {
        "id": id,
        "title": text(4),
        "text": text(25),
        "source": rng.choice(SOURCES),
        "published": f"2024-03-0{rng.randint(1, 9)}T{rng.choice(['00:00', '12:00', '23:59'])}:00Z",
    } | ({"metadata": metadata} if rng.random() < 0.7 else {})
