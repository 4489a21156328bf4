"""What to measure, and how. This module is light enough for `tamiz --help`."""

from dataclasses import dataclass
from enum import StrEnum
from typing import get_args

from app.domain.choices import ModelName


class Protocol(StrEnum):
    REPLAY = "replay"
    FOLDS = "folds"


class Order(StrEnum):
    DATE = "date"
    FILE = "file"
    RANDOM = "random"


class EvaluationError(ValueError):
    """The file cannot be evaluated as asked. The message says what to change."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    protocol: Protocol = Protocol.REPLAY
    models: tuple[ModelName, ...] = get_args(ModelName)
    topics: tuple[str, ...] = ()
    """None named means the `max_topics` commonest."""
    max_topics: int = 10
    examples: int = 3
    folds: int = 5
    shares: tuple[float, ...] = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0)
    """Of the training labels: the points of a cross-validated curve. The last one gives the results."""
