from typing import Annotated, Self

from pydantic import Field, StrictBool, StrictFloat, StrictInt, StrictStr, model_validator

from cubeyard.tables.options import ReadOptions
from myapp.data.sources import limits
from myapp.data.sources.addresses import Address
from myapp.rest import Input
from myapp.rest.fields import Text

Description = Annotated[Text, Field(max_length=10_000)]
Password = Annotated[Text, Field(max_length=4096)]
Sql = Annotated[str, Field(max_length=limits.SQL_LENGTH)]
TableName = Annotated[Text, Field(min_length=1, max_length=1024)]
_Value = (
    StrictBool
    | StrictInt
    | Annotated[StrictFloat, Field(allow_inf_nan=False)]
    | Annotated[StrictStr, Field(pattern=r"^[^\x00]*$")]
    | None
)
Parameters = Annotated[dict[str, _Value], Field(max_length=100)]


class NewSource(Input):
    name: str
    description: Description = ""
    address: Address
    password: Password = Field(default="", repr=False)
    """Or a bucket's secret key. It is never returned."""


class SourceChange(Input):
    description: Description | None = None
    address: Address | None = None
    """A new address needs the password again."""
    password: Password | None = Field(default=None, repr=False)


class SourceTrial(Input):
    address: Address
    password: Password | None = Field(default=None, repr=False)
    source: Text | None = None
    """Whose stored password to use if none is given, which needs the address to be that source's."""


class SourceTablesQuery(Input):
    search: Text = Field(default="", max_length=200)
    """A part of `schema.name`, or of a file's path."""


class SourceTableQuery(Input):
    table: TableName
    """`schema.name`, a name alone, or a file's path."""


class SourceTableNotes(SourceTableQuery):
    """What is left out stays. An empty text lets the database's own show again."""

    owner: Annotated[Text, Field(max_length=200)] | None = None
    description: Description | None = None
    columns: dict[TableName, Description] = Field(default={}, max_length=2000)
    """Descriptions by column name."""


class SourceQuery(Input):
    sql: Sql
    parameters: Parameters = Field(default={})
    """The values of the SQL's `:name`s."""
    max_rows: int = Field(default=limits.CONSOLE_ROWS, ge=1, le=limits.MOST_CONSOLE_ROWS)
    max_seconds: int = Field(default=limits.CONSOLE_SECONDS, ge=1, le=limits.MOST_CONSOLE_SECONDS)
    options: ReadOptions | None = None
    """How to read a bucket's files."""


class SourceCopy(Input):
    dataset: str
    """It is made if it is new."""
    table: TableName | None = None
    sql: Sql | None = None
    parameters: Parameters = Field(default={})
    description: Description = ""
    """Of the version."""
    options: ReadOptions | None = None
    """How to read a bucket's files."""

    @model_validator(mode="after")
    def _one_of_two(self) -> Self:
        if (self.table is None) == (self.sql is None):
            raise ValueError("give either `table` or `sql`")
        return self
