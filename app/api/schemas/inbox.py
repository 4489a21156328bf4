"""The reply to signing in."""

from app.domain.values import Output


class SignedIn(Output):
    token: str
    """Send it in the `Tamiz-Token` header. The cookie counts only beside it."""
