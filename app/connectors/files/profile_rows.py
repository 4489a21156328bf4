"""Profiles' settings as a table holds them, or as they are typed."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from app.connectors.files.rows import Columns, UnreadableError
from app.connectors.files.values import read_json, read_name, read_names, read_text

RULES: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["must", "never", "allow_sources", "block_sources"], read_names),
    **dict.fromkeys(["query", "always"], read_text),
}
COLUMNS = Columns(
    {
        "id": ["id", "profile", "name"],
        "description": ["description", "interest"],
        "examples": ["examples", "example"],
        **{name: [name] for name in ("user", "model", "goal", "rules", *RULES, "half_life_days", "schedule")},
    },
    essential=["id"],
)
GOAL = re.compile(r"(precision|recall|per[ _-]?day)\s*[=: ]\s*([\d.,]+)\s*(%?)")


def _number(value: Any) -> float:
    if isinstance(value, int | float):
        return value
    text = str(value).strip()
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        raise UnreadableError(f"{text} may be thousands or a fraction; write it like 1200 or 1.2")
    if not re.fullmatch(r"\d*[.,]?\d+", text):
        raise UnreadableError(f"{text!r} is not a number such as 1200 or 0.8")
    return float(text.replace(",", "."))


def read_goal(value: Any) -> Any:
    """A goal as the API takes it.

    >>> read_goal("Recall 90%"), read_goal("per_day=20")
    ({'recall': 0.9}, {'per_day': 20.0})
    """
    if not isinstance(value, str):
        return value
    text = value.strip().casefold()
    if text == "balanced":
        return text
    if not (goal := GOAL.fullmatch(text)):
        raise UnreadableError(
            f"{value!r} is not a goal; write balanced, precision=0.8, recall=0.9 or per_day=20"
        )
    return {"per_day" if goal[1].startswith("per") else goal[1]: _number(goal[2]) / (100 if goal[3] else 1)}


def settings_in(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The body of `PUT /v1/profiles/{id}` for a row's fields."""

    def examples(value: Any) -> Any:
        return value if isinstance(value, list) else [read_text(value)]

    readers: dict[str, Callable[[Any], Any]] = {
        "user": read_name,
        "description": read_text,
        "examples": lambda value: examples(read_json(value)),
        "model": lambda value: read_name(value).casefold(),
        "goal": lambda value: read_goal(read_json(value)),
        "rules": read_json,
        "half_life_days": _number,
        "schedule": read_json,
    }
    settings = {name: read(fields[name]) for name, read in readers.items() if name in fields}
    if rules := {name: read(fields[name]) for name, read in RULES.items() if name in fields}:
        if "rules" in settings:
            raise UnreadableError(f"give either rules, or columns such as {next(iter(rules))}, not both")
        settings["rules"] = rules
    if not settings.keys() - {"user"}:
        raise UnreadableError("the row has no description, examples or other setting")
    return settings
