"""Checks on settings, with messages that say what would be accepted."""

from numbers import Integral, Real


def check_whole(name: str, value: object, minimum: int, maximum: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not minimum <= int(value) <= maximum:
        raise ValueError(f"{name} is {value!r}; give a whole number from {minimum:,} to {maximum:,}")


def check_number(name: str, value: object, minimum: float, maximum: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or value < minimum or not value <= maximum:
        raise ValueError(f"{name} is {value!r}; give a number from {minimum:g} to {maximum:g}")
