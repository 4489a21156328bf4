"""The templates of mails, and of the pages that their links open."""

from collections import Counter
from unicodedata import bidirectional

from jinja2 import ChoiceLoader, Environment, PackageLoader

TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader(f"app.connectors.{name}", ".") for name in ("atom", "notifications")]),
    autoescape=True,
)


def direction(text: str) -> str:
    """By most letters. A browser goes by the first, so `BBC:` would turn an Arabic headline round."""
    kinds = Counter(map(bidirectional, text[:300]))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


TEMPLATES.filters["direction"] = direction
