"""The request that starts a job."""

from typing import Any, Self

from pydantic import ConfigDict, Field, model_validator

from app.domain.choices import JobKind, Promote
from app.domain.errors import Invalid
from app.domain.streams import StreamName
from app.domain.values import Input, Name


class JobIn(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"kind": "rbf", "profile": "rates"}]})

    kind: JobKind
    profile: Name | None = None
    promote: Promote = "if_better"
    """`if_better` swaps only when the new model clearly wins a cross-validation on the profile's labels."""
    params: dict[str, Any] = Field(default_factory=dict)
    user: Name | None = None
    stream: StreamName | None = None
    """The stream to reindex."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind == "reindex" and self.params:
            raise Invalid(
                "params: reindex takes none. The TAMIZ_INDEXING_ settings shape it.", field="params"
            )
        if self.kind != "reindex" and self.profile is None:
            raise Invalid(f"profile: name the profile to train {self.kind} for.", field="profile")
        return self
