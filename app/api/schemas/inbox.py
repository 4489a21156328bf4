"""The reply to signing in, and the options of an upload."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query

from app.connectors.files.fields import COLUMNS
from app.connectors.files.import_options import ImportOptions
from app.connectors.files.rows import DateOrder, Format, UnreadableError, reading_of
from app.connectors.files.uploads import Upload
from app.domain.errors import Invalid
from app.domain.values import Name, Output


class SignedIn(Output):
    token: str
    """Send it in the `Tamiz-Token` header. The cookie counts only beside it."""


@dataclass
class UploadQuery:
    """The options of `tamiz import`."""

    name: Annotated[
        str,
        Query(min_length=1, max_length=500, description="It tells the format.", examples=["news.csv"]),
    ]
    format: Annotated[Format | None, Query(description="If the name does not say.")] = None
    encoding: Annotated[Name | None, Query(description="If it is guessed wrong.", examples=["utf-8"])] = None
    dates: Annotated[DateOrder | None, Query(description="Whether the day or the month is first.")] = None
    column: Annotated[list[str] | None, Query(description="FIELD=NAME: the column that holds a field.")] = (
        None
    )
    source: Annotated[str | None, Query(max_length=500, description="Of documents that name none.")] = None
    trust_ids: Annotated[
        bool, Query(description="Ids such as 1, 2, 3 are real, and replace what has them.")
    ] = False
    profile: Annotated[Name | None, Query(description="The profile that the file's labels teach.")] = None
    make_profile: Annotated[bool, Query(description="Make that profile if there is none.")] = False
    row_profiles: Annotated[
        bool, Query(description="Without `profile`, give each label to the profile that its row names.")
    ] = False
    topic: Annotated[
        str | None, Query(description="Label documents with this topic relevant, and all others irrelevant.")
    ] = None
    relevant: Annotated[bool | None, Query(description="Give every document this label.")] = None
    preview: Annotated[bool, Query(description="Say what would happen, and store nothing.")] = False

    def upload(self) -> Upload:
        try:
            reading = reading_of(self.format, self.encoding, self.dates, self.column)
            COLUMNS.chosen(reading.columns)
            options = ImportOptions(
                profile=self.profile,
                topic=self.topic,
                relevant=self.relevant,
                source=self.source,
                trust_ids=self.trust_ids,
                row_profiles=self.row_profiles,
            )
        except UnreadableError as error:
            raise Invalid(f"{str(error).rstrip('.')}.", field=error.option or "column") from error
        return Upload(self.name, options, reading, self.make_profile, self.preview)
