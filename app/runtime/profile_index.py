"""Whose each profile is, arranged so that naming thousands of matches takes no loop over them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import orjson

from app.api.schemas.profiles import ProfileSettings
from app.storage import matches
from app.storage.profiles import Profile
from core.arrays import Flags, Ints, kernel
from core.rows import Vocabulary
from core.rules import Rules, Subject


def _end_to_end(pieces: list[bytes]) -> tuple[Ints, Ints]:
    """Some pieces of text as one, and where each starts."""
    return np.frombuffer(b"".join(pieces), np.uint8), np.cumsum([0, *map(len, pieces)])


_SCORE_ENDINGS = _end_to_end([b"%a}," % (score / matches.SCALE) for score in range(matches.SCALE + 1)])


@kernel
def _piece(pieces: tuple[Ints, Ints], number: int) -> Ints:
    return pieces[0][pieces[1][number] : pieces[1][number + 1]]


@kernel
def _write(text: Ints, piece: Ints) -> int:
    for at in range(len(piece)):
        text[at] = piece[at]
    return len(piece)


@kernel
def _spell(
    counts: Ints,
    columns: Ints,
    scores: Ints,
    shown: Flags,
    openings: tuple[Ints, Ints],
    endings: tuple[Ints, Ints],
) -> tuple[Ints, Ints]:
    """The shown matches as JSON objects with a comma after each, and where each document's start."""
    size = 0
    for at in range(len(shown)):
        size += len(_piece(openings, columns[at])) + len(_piece(endings, scores[at])) if shown[at] else 0
    text, starts, first = np.empty(size, np.uint8), np.zeros(len(counts) + 1, np.int64), 0
    for row, count in enumerate(counts):
        end = starts[row]
        for at in range(first, first + count):
            if shown[at]:
                end += _write(text[end:], _piece(openings, columns[at]))
                end += _write(text[end:], _piece(endings, scores[at]))
        starts[row + 1], first = end, first + count
    return text, starts


def rules_of(profile: Profile) -> Rules:
    has_rules = any(profile.settings.get("rules", {}).values())
    return ProfileSettings.model_validate(profile.settings).to_rules() if has_rules else Rules()


class ProfileIndex:
    """Every table has one entry more, the last, for the numbers of deleted profiles."""

    def __init__(self, profiles: Iterable[Profile]) -> None:
        listed = list(profiles)
        self._numbers = Vocabulary(np.array([profile.number for profile in listed], np.uint32))
        self._users = {user: place for place, user in enumerate({profile.user for profile in listed})}
        self._owners = np.array([*(self._users[profile.user] for profile in listed), -1])
        openings = (orjson.dumps({"user": p.user, "profile": p.id})[:-1] + b',"score":' for p in listed)
        self._openings = _end_to_end([*openings])
        self._rules = [*map(rules_of, listed), Rules()]
        self._has_rules = np.array([bool(rules) for rules in self._rules])

    def ruled_out(self, subjects: Sequence[Subject], documents: Ints, profiles: Ints) -> Flags:
        """For pairs of a document's row and a profile's number, whether a rule holds the document back."""
        columns = self._numbers.columns(profiles)
        broken: Flags = self._has_rules[columns]
        for pair in broken.nonzero()[0].tolist():
            broken[pair] = self._rules[columns[pair]].broken_by(subjects[documents[pair]]) is not None
        return broken

    def render(self, packed: Sequence[bytes], user: str | None) -> list[bytes]:
        """Each document's matches as a JSON array: one user's, or with None everyone's."""
        found = matches.unpack(b"".join(packed))
        columns = self._numbers.columns(found["profile"].copy())
        shown = columns >= 0 if user is None else self._owners[columns] == self._users.get(user, -2)
        counts = np.array([len(some) // matches.MATCH_BYTES for some in packed], np.int64)
        text, starts = _spell(counts, columns, found["score"].copy(), shown, self._openings, _SCORE_ENDINGS)
        spelled = text.tobytes()
        return [b"[%b]" % spelled[start:end][:-1] for start, end in pairwise(starts.tolist())]
