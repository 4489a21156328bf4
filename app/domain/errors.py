"""Everything that a caller can get wrong. Each problem says which field, and what to do about it."""


class Problem(Exception):  # noqa: N818 - RFC 9457's word
    def __init__(self, detail: str, *, field: str | None = None) -> None:
        super().__init__(detail)
        self.detail, self.field = detail, field


class Unauthorized(Problem):
    """The key or signature is missing or unknown."""


class Forbidden(Problem):
    """The caller may not do this."""


class NotFound(Problem):
    """It does not exist, or the caller may not see it."""


class TooSlow(Problem):
    """The input took too long to arrive."""


class Conflict(Problem):
    """It clashes with what is stored, or with a quota."""


class Outdated(Problem):
    """What the caller meant to update has changed meanwhile."""


class TooLarge(Problem):
    """The input is over a limit of size."""


class Invalid(Problem):
    """The input is malformed."""


class Busy(Problem):
    """A limit of rate or load is reached. Trying again later may work."""


class Unavailable(Problem):
    """The database is away, busy or full."""
