"""The request that makes or changes a stream."""

from typing import Any

from pydantic import ConfigDict, model_validator

from app.domain.streams import StreamSettings, StreamView
from app.domain.validation import without_fields


class StreamIn(StreamSettings):
    """What a reply adds to the settings is ignored here, so a reply can be edited and put back."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"members": {"research": "reader"}, "retention_days": 90}]}
    )

    @model_validator(mode="before")
    @classmethod
    def _without_replied(cls, given: Any) -> Any:
        return without_fields(given, StreamView.model_fields.keys() - cls.model_fields.keys())
