"""Each profile's owner and rules, arranged so that thousands of matches take no loop over them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
import orjson

from app.domain.profiles import Profile
from app.storage import matches
from core.arrays import Flags, Floats, Ints, kernel
from core.query.values import Subject
from core.rows import Vocabulary
from core.rules import Rules
from core.scorer import Matches
from core.verdicts import RuleTable, Verdicts

_SCORE_ENDINGS = [b"%a}," % (score / matches.SCALE) for score in range(matches.SCALE + 1)]


@kernel
def _concatenated(text: Ints, starts: Ints, pieces: Ints) -> tuple[Ints, Ints]:
    """Some pieces of a text one after another, and where each begins in the result."""
    places = np.zeros(len(pieces) + 1, np.int64)
    for at, piece in enumerate(pieces):
        places[at + 1] = places[at] + starts[piece + 1] - starts[piece]
    joined = np.empty(places[-1], np.uint8)
    for at, piece in enumerate(pieces):
        source, target = np.uint64(starts[piece]), np.uint64(places[at])
        for step in range(np.uint64(starts[piece + 1] - starts[piece])):
            joined[target + step] = text[source + step]
    return joined, places


class ProfileIndex:
    """Every table has one entry more, the last, for the numbers of deleted profiles."""

    def __init__(self, profiles: Iterable[Profile], rules: Mapping[int, Rules]) -> None:
        listed = list(profiles)
        self._numbers = Vocabulary(np.array([profile.number for profile in listed], np.uint32))
        self._users = {user: place for place, user in enumerate({profile.user for profile in listed})}
        self._owners = np.array([*(self._users[profile.user] for profile in listed), -1])
        openings = (orjson.dumps({"user": p.user, "profile": p.id})[:-1] + b',"score":' for p in listed)
        pieces = [*_SCORE_ENDINGS, *openings]
        self._json = np.frombuffer(b"".join(pieces), np.uint8), np.cumsum([0, *map(len, pieces)])
        self._rules = RuleTable([*(rules[profile.number] for profile in listed), Rules()])
        self.has_rules = bool(self._rules)

    def __contains__(self, number: int) -> bool:
        return bool(self._numbers.columns(np.array([number], np.uint32))[0] >= 0)

    def verdicts(
        self, subjects: Sequence[Subject], rows: Ints, profiles: Ints, scores: Floats, accepted: Flags
    ) -> Verdicts:
        """For pairs of a document's row and a profile's number."""
        return self._rules.apply(subjects, rows, self._numbers.columns(profiles), scores, accepted)

    def deliveries(self, subjects: Sequence[Subject], accepted: Matches) -> Matches:
        """What the models accept and the rules allow, with what `always` adds."""
        parts, size = [Matches._make(column[:0] for column in accepted)], self._rules.batch_size
        columns = self._numbers.columns(accepted.profiles)
        for first in range(0, len(subjects), size):
            some = (accepted.documents >= first) & (accepted.documents < first + size)
            rows, delivered, scores = self._rules.deliveries(
                subjects[first : first + size],
                accepted.documents[some] - first,
                columns[some],
                accepted.scores[some],
            )
            parts.append(Matches((rows + first).astype(np.int32), self._numbers.terms[delivered], scores))
        return Matches(*map(np.concatenate, zip(*parts, strict=True)))

    def render(self, packed: Sequence[bytes], user: str | None) -> list[bytes]:
        """Each document's matches as a JSON array: one user's, or with None everyone's."""
        found = matches.unpack(b"".join(packed))
        columns = self._numbers.columns(found["profile"].copy())
        shown = np.flatnonzero(
            columns >= 0 if user is None else self._owners[columns] == self._users.get(user, -2)
        )
        pieces = np.column_stack([columns[shown] + len(_SCORE_ENDINGS), found["score"][shown]]).ravel()
        joined, places = _concatenated(*self._json, pieces)
        starts = 2 * shown.searchsorted(np.cumsum([0, *map(len, packed)]) // matches.MATCH_BYTES)
        text = joined.tobytes()
        return [b"[%b]" % text[start:end][:-1] for start, end in pairwise(places[starts].tolist())]
