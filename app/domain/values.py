"""The types and limits that all inputs and outputs share."""

from datetime import UTC, datetime
from itertools import islice
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import orjson
import xxhash
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from app.domain.errors import Outdated

MAX_BODY_BYTES = 64 * 2**20
MAX_BATCH_SIZE = 10_000
MAX_PAGE_SIZE = 1000
_MAX_FIELDS = 32
"""More than any input has."""


class Input(BaseModel):
    """An unknown field is refused, since dropping it would lose what the caller meant."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _with_few_unknown_fields(cls, given: Any) -> Any:
        """Each unknown field becomes an error, and only the first few are reported."""
        if not isinstance(given, dict) or len(given) <= _MAX_FIELDS:
            return given
        return dict(islice(given.items(), _MAX_FIELDS)) | {
            name: given[name] for name in cls.model_fields if name in given
        }


class Output(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)


def check_name(name: str) -> str:
    if (
        not name.isprintable()
        or "/" in name
        or "\ufffd" in name
        or name != name.strip()
        or not name.strip(".")
    ):
        raise ValueError(
            "use printable characters other than '/', not dots alone, and no space at either end"
        )
    return name


def _aware(moment: datetime) -> datetime:
    if not 1000 <= moment.year <= 9000:
        raise ValueError("give a date between the years 1000 and 9000")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError) as error:
        raise ValueError("name a time zone, such as Europe/Madrid") from error


TimeZone = Annotated[str, Field(max_length=100), AfterValidator(_time_zone)]
Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(check_name)]
"""The id of a profile, a stream or a user."""
Moment = Annotated[datetime, AfterValidator(_aware)]
"""A time, taken as UTC where it names no zone."""


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def moment_or_none(seconds: float | None) -> datetime | None:
    return None if seconds is None else moment(seconds)


class Page[Item](Output):
    items: list[Item]
    cursor: str
    """Pass it as `after` to go on. It is there at the end too, so that a poller keeps its place."""
    more: bool


def etag_of(*settings: object) -> str:
    return f'"{xxhash.xxh3_64_hexdigest(orjson.dumps(settings, option=orjson.OPT_SORT_KEYS))}"'


def check_unchanged(etag: str | None, expected: str | None) -> None:
    """Refuse an update that expects another etag. What does not exist has none."""
    if expected is not None and not (etag and (expected.strip() == "*" or etag in expected)):
        raise Outdated(
            "It has changed since you read it. Read it again, and redo your change.", field="If-Match"
        )
