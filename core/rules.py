"""A profile's rules, which hold whatever its model thinks."""

from dataclasses import dataclass
from functools import cached_property

from core.query.deciding import deciding_part
from core.query.parsing import parse
from core.query.phrases import read_phrases
from core.query.program import Program, compile_query
from core.query.tree import NOTHING, And, Not, Or, Query, Value, Words, written
from core.query.values import SOURCE, Subject, fold_value


def _phrases(texts: tuple[str, ...]) -> tuple[Query, ...]:
    read = zip(texts, read_phrases(texts), strict=True) if texts else ()
    return tuple(Words(text, (phrase,)) if phrase else NOTHING for text, phrase in read)


def _sources(names: tuple[str, ...]) -> Query:
    return Or(tuple(Value(name, SOURCE, fold_value(name)) for name in names))


@dataclass(frozen=True)
class Rules:
    """`always` delivers a document, unless one of the others holds it back.

    >>> Rules(never=("price war",)).deciding(Subject("Price-war looms", ""))
    'never: price war'
    >>> Rules(always="Texaco OR Chevron").deciding(Subject("Chevron bids", ""))
    'always: Chevron'
    """

    must: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    allow_sources: tuple[str, ...] = ()
    block_sources: tuple[str, ...] = ()
    query: str | None = None
    always: str | None = None

    @property
    def restricts(self) -> bool:
        return any((self.must, self.never, self.allow_sources, self.block_sources, self.query))

    def _restrictions(self) -> dict[str, Query]:
        every = {
            "block_sources": Not(_sources(self.block_sources)),
            "allow_sources": _sources(self.allow_sources),
            "never": Not(Or(_phrases(self.never))),
            "must": And(_phrases(self.must)),
            "query": parse(self.query) if self.query else NOTHING,
        }
        return {name: query for name, query in every.items() if getattr(self, name)}

    def allowed(self) -> Query:
        """What no rule holds back."""
        return And(tuple(self._restrictions().values()))

    def forced(self) -> Query:
        return parse(self.always) if self.always else NOTHING

    @cached_property
    def programs(self) -> tuple[Program, Program]:
        """`allowed` and `forced`, compiled."""
        return compile_query(self.allowed()), compile_query(self.forced())

    def deciding(self, subject: Subject) -> str | None:
        """The rule that decides in the model's place, with the clause that fired."""
        for name, query in self._restrictions().items():
            passes, part = deciding_part(query, subject)
            if not passes:
                if name == "allow_sources":
                    return f"{name}: {', '.join(self.allow_sources)}"
                clause = part.operand if isinstance(part, Not) and name != "query" else part
                return f"{name}: {written(clause)}"
        matches, part = deciding_part(self.forced(), subject) if self.always else (False, NOTHING)
        return f"always: {written(part)}" if matches else None
