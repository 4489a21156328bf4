"""Logs that are safe to ship elsewhere.

An exception's message may quote a document, a key or a URL, so only its type, code and frames are written.
"""

import logging
import sys
import traceback
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import orjson

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_MAX_CHAIN_LENGTH = 5


def error_name(error: BaseException) -> str:
    """An error's type, with the code that the database or the system gave."""
    codes = (getattr(error, name, None) for name in ("sqlstate", "sqlite_errorname", "errno", "err_code"))
    return " ".join([type(error).__name__, *(str(code) for code in codes if code)])


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_MAX_CHAIN_LENGTH):
        if error is not None:
            yield error
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def first_cause(error: BaseException) -> str:
    return error_name([*_chain(error)][-1])


def _frames(error: BaseException) -> list[str]:
    walked = traceback.walk_tb(error.__traceback__)
    return [f"{frame.f_code.co_filename}:{line} {frame.f_code.co_name}" for frame, line in walked]


def _message(record: logging.LogRecord) -> str:
    if isinstance(record.args, tuple):
        record.args = tuple(error_name(a) if isinstance(a, BaseException) else a for a in record.args)
    message = record.getMessage().strip()
    # Libraries paste an error's own words after a colon or on further lines.
    return message if record.name.startswith("app.") else message.partition("\n")[0].partition(": ")[0]


def _entry(record: logging.LogRecord) -> dict[str, Any]:
    entry = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": _message(record).encode(errors="replace").decode(),
        "pid": record.process,
        "request_id": request_id.get(),
        **getattr(record, "fields", {}),
    }
    if record.exc_info:
        entry["errors"] = [{"type": error_name(e), "frames": _frames(e)} for e in _chain(record.exc_info[1])]
    return {name: value for name, value in entry.items() if value is not None}


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return orjson.dumps(_entry(record)).decode()


class TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        errors = entry.pop("errors", ())
        words = [entry.pop(name) for name in ("time", "level", "logger", "message")]
        line = " ".join([*words, *(f"{name}={value}" for name, value in entry.items())])
        return "\n  ".join([line, *("\n    ".join([error["type"], *error["frames"]]) for error in errors)])


def set_up(level: str, form: str) -> None:
    handler = logging.StreamHandler()
    as_text = form == "text" or (form == "auto" and sys.stderr.isatty())
    handler.setFormatter(TextLines() if as_text else JsonLines())
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(True)
    logging.getLogger("app").setLevel(level.upper())
