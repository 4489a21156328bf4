"""Parse Lucene's query syntax with luqum, and refuse what would not mean what its writer expects."""

import io
import re
import threading
from collections.abc import Iterator
from contextlib import redirect_stderr
from functools import lru_cache
from typing import Any

from luqum import tree as syntax
from luqum.exceptions import ParseError

from core.query.phrases import read_phrases
from core.query.tree import EVERYTHING, TEXT, TITLE, And, Not, Or, Query, Range, Value, Words
from core.query.values import METADATA, PUBLISHED, SOURCE, UNBOUNDED, date_span, fold_value, number_span

# luqum prints notes on its own grammar when it builds its tables.
with redirect_stderr(io.StringIO()):
    from luqum.parser import parser

MAX_LENGTH = 10_000
MAX_DEPTH = 20
MAX_SLOP = 100
MIN_PREFIX_LENGTH, MAX_PREFIX_LENGTH = 2, 60
MAX_PREFIXES = 200

_WORD_FIELDS = {None: TITLE | TEXT, "title": TITLE, "text": TEXT}
_STRAIGHT_QUOTES = str.maketrans("“”„", '"""')
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_INNER_STAR = r"(?<!\w)\*|\*\w"
_UNSUPPORTED = {
    r"^(&&|\|\||\|)$|^!\w": "write AND, OR or NOT",
    r"^(O?NEAR|W|PRE|ADJ)/\d+$|^(NEAR|ADJ)\d*$": 'write "two words"~5 for words that are near each other',
    r"[a-zA-Z]\?+\w": "? is not supported; join the spellings with OR",
}
_parsing = threading.Lock()
"""luqum's parser keeps its state in one object."""


class QueryError(ValueError):
    """A query is malformed or over a limit. The message gives the place and the remedy."""

    def __init__(self, text: str, offset: int, remedy: str) -> None:
        place = f"character {offset + 1}, {text[offset : offset + 20]!r}" if offset < len(text) else "the end"
        super().__init__(f"at {place}: {remedy}")


def _syntax_error(text: str, error: ParseError) -> QueryError:
    position = re.search(r"position (\d+)!?$", str(error))
    offset = int(position[1]) if position else len(text)
    opened = []
    for bracket in re.finditer(r'\\.|"(?:[^\\"]|\\.)*"|[()]', text) if position is None else ():
        if bracket[0] == "(":
            opened.append(bracket.start())
        elif bracket[0] == ")" and opened:
            opened.pop()
    if opened:
        return QueryError(text, opened[-1], "close this bracket")
    remedies = {
        "": "the query is unfinished; add a word, or remove the last operator",
        '"': "close this quotation mark",
        "'": "put a phrase in double quotation marks",
        ")": "this bracket closes nothing, or follows an operator",
    }
    other = "this cannot stand here; remove it, or put the words in quotation marks"
    return QueryError(text, offset, remedies.get(text[offset : offset + 1], other))


def _operands(operation: Any) -> Iterator[tuple[type | None, Any]]:
    """The operands within one pair of brackets, each with the kind of operation that comes before it."""
    pending: list[tuple[type | None, Any]] = [(None, operation)]
    while pending:
        operator, node = pending.pop()
        if isinstance(node, syntax.BaseOperation):
            first, *others = node.operands
            pending += [*((type(node), other) for other in reversed(others)), (operator, first)]
        else:
            yield operator, node


def _joined(kind: type[And] | type[Or], operands: list[Query]) -> Query:
    return operands[0] if len(operands) == 1 else kind(tuple(operands))


def _literal(node: Any) -> str:
    """A word or a phrase without its quotation marks and escapes."""
    if isinstance(node, syntax.Prohibit):
        return f"-{_literal(node.a)}"
    return _ESCAPE.sub(r"\1", node.value[1:-1] if isinstance(node, syntax.Phrase) else node.value)


class _Converter:
    """Turns luqum's tree into a `Query`. A field is given as it was typed. Bare punctuation gives None."""

    def __init__(self, text: str) -> None:
        self._text, self._prefixes = text, 0

    def _error(self, node: Any, remedy: str) -> QueryError:
        return QueryError(self._text, node.pos or 0, remedy)

    def required(self, node: Any, field: str | None, depth: int) -> Query:
        if (query := self._convert(node, field, depth)) is None:
            raise self._error(node, "give a word with at least one letter or digit")
        return query

    def _convert(self, node: Any, field: str | None, depth: int) -> Query | None:
        if depth > MAX_DEPTH:
            raise self._error(node, f"nest brackets, fields and NOT at most {MAX_DEPTH} deep")
        match node:
            case syntax.BaseOperation():
                return self._operation(node, field, depth)
            case syntax.SearchField():
                name = None if node.name == "*" else _ESCAPE.sub(r"\1", node.name)
                return self.required(node.expr, name, depth + 1)
            case syntax.BaseGroup() | syntax.Boost() | syntax.Plus():
                return self.required(node.children[0], field, depth + 1)
            case syntax.Prohibit() if self._text[node.pos + 1].isspace():
                # A dash between spaces, as in a pasted headline.
                return self._convert(node.a, field, depth + 1)
            case syntax.Prohibit() if field and self._text[node.pos - 1] == ":" and self._is_number(node):
                return self._value(node, field)
            case syntax.Not() | syntax.Prohibit():
                return Not(self.required(node.a, field, depth + 1))
            case syntax.Range():
                return self._range(node, field, node.low, node.high, node.include_low, node.include_high)
            case syntax.From():
                return self._range(node, field, node.a, None, node.include, True)
            case syntax.To():
                return self._range(node, field, None, node.a, True, node.include)
            case syntax.Regex():
                raise self._error(node, "regular expressions are not supported; use OR or quotation marks")
            case syntax.Fuzzy():
                raise self._error(node, 'fuzzy words are not supported; ~ goes after a phrase: "a b"~5')
        fields = _WORD_FIELDS.get(field and field.lower())
        return self._value(node, field) if field and not fields else self._words(node, field, fields or 0)

    def _operation(self, node: Any, field: str | None, depth: int) -> Query | None:
        """AND binds tighter than OR. luqum's own grouping of operands side by side depends on their kind."""
        alternatives: list[list[Query]] = [[]]
        exclusions: list[Query] = []
        for operator, operand in _operands(node):
            is_side_by_side = operator in (None, syntax.UnknownOperation)
            query = (self._convert if is_side_by_side else self.required)(operand, field, depth)
            if operator is syntax.OrOperation:
                alternatives.append([])
            # As in Lucene, "a OR b NOT c" excludes c from both.
            if operator is syntax.UnknownOperation and isinstance(query, Not):
                exclusions.append(query)
            elif query:
                alternatives[-1].append(query)
        options = [_joined(And, alternative) for alternative in alternatives if alternative]
        required = [_joined(Or, options), *exclusions] if options else exclusions
        return _joined(And, required) if required else None

    def _written(self, node: Any, field: str | None) -> str:
        typed = " ".join(str(node).split())
        return f"{field}:{typed}" if field else typed

    def _words(self, node: Any, field: str | None, fields: int) -> Query | None:
        is_near = isinstance(node, syntax.Proximity)
        text = _literal(node.term if is_near else node)
        if isinstance(node, syntax.Word):
            if node.value == "*" and not field:
                return EVERYTHING
            for pattern, remedy in _UNSUPPORTED.items():
                if re.search(pattern, node.value):
                    raise self._error(node, remedy)
        has_stars = "\\*" not in str(node)
        if has_stars and re.search(_INNER_STAR, text):
            raise self._error(node, r"* can only end a word, as in acqui*; write \* for the character itself")
        if is_near and node.degree > MAX_SLOP:
            raise self._error(node, f"allow at most {MAX_SLOP} words between, with ~{MAX_SLOP}")
        read = read_phrases(text.split() if is_near else [text], with_prefixes=has_stars)
        phrases = tuple(dict.fromkeys(filter(None, read)))
        for word in (word for phrase in phrases for word in phrase if word.is_prefix):
            self._prefixes += 1
            if not MIN_PREFIX_LENGTH <= len(word.text) <= MAX_PREFIX_LENGTH:
                raise self._error(
                    node, f"give {MIN_PREFIX_LENGTH} to {MAX_PREFIX_LENGTH} characters before *"
                )
            if self._prefixes > MAX_PREFIXES:
                raise self._error(node, f"use at most {MAX_PREFIXES} prefixes in one query")
        return (
            Words(self._written(node, field), phrases, fields, node.degree if is_near else 0)
            if phrases
            else None
        )

    @staticmethod
    def _is_number(negative: Any) -> bool:
        return isinstance(negative.a, syntax.Word) and number_span(negative.a.value) is not None

    @staticmethod
    def _stored_name(field: str) -> str:
        name = fold_value(field)
        return name if name in (SOURCE, PUBLISHED) or name.startswith(METADATA) else METADATA + name

    def _value(self, node: Any, field: str) -> Query:
        if isinstance(node, syntax.Proximity):
            raise self._error(node, "~ works only in the title and the text")
        if (name := self._stored_name(field)) == PUBLISHED:
            return self._range(node, field, node, node, True, True)
        value = fold_value(_literal(node))
        is_prefix = isinstance(node, syntax.Word) and value.endswith("*") and not node.value.endswith("\\*")
        if isinstance(node, syntax.Word) and re.search(r"(?<!\\)\*.", node.value):
            raise self._error(node, "* can only end a value")
        return Value(self._written(node, field), name, value[:-1] if is_prefix else value, is_prefix)

    def _range(
        self, node: Any, field: str | None, low: Any, high: Any, has_low: bool, has_high: bool
    ) -> Query:
        if not field or field.lower() in (*_WORD_FIELDS, SOURCE):
            raise self._error(node, "a range needs `published` or a metadata key, as in year:[2020 TO 2024]")
        name, texts = self._stored_name(field), [fold_value(_literal(b)) if b else "*" for b in (low, high)]
        for read in (date_span,) if name == PUBLISHED else (number_span, date_span):
            start, end = (
                (limit, limit) if text == "*" else read(text)
                for text, limit in zip(texts, (-UNBOUNDED, UNBOUNDED), strict=True)
            )
            if start and end:
                if start[0] >= end[1]:
                    raise self._error(node, "put the lower bound first")
                bounds = start[0 if has_low else 1], end[1 if has_high else 0]
                return Range(self._written(node, field), name, read is date_span, *bounds)
        kinds = "dates" if name == PUBLISHED else "numbers, or dates"
        raise self._error(node, f"give {kinds} such as 2024-05-31")


@lru_cache(256)
def parse(text: str) -> Query:
    """
    >>> from core.query.tree import written
    >>> written(parse('Texaco OR Chevron acqui* -title:"price war"'))
    '(Texaco OR (Chevron AND acqui*)) AND NOT title:"price war"'
    """
    if len(text) > MAX_LENGTH:
        raise QueryError(text, MAX_LENGTH, f"keep a query within {MAX_LENGTH:,} characters")
    text = text.translate(_STRAIGHT_QUOTES)
    try:
        with _parsing:
            parsed = parser.parse(text)
    except ParseError as error:
        raise _syntax_error(text, error) from error
    except (ValueError, ArithmeticError) as error:
        number = re.search(r"[~^]\d*\.", text)
        raise QueryError(text, number.start() if number else 0, "give a whole number after ~ or ^") from error
    return _Converter(text).required(parsed, None, 0)
