"""What reading a table gives. All of it is JSON, and is stored as such."""

from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from cubeyard.tables.options import ReadOptions

ColumnType = Literal["text", "integer", "float", "decimal", "boolean", "date", "time", "timestamp", "json", "binary"]
FIRST_ROWS = 100


class TableColumn(BaseModel):
    name: str
    type: ColumnType = Field(description="`json` stands for lists and objects.")


class ReadNote(BaseModel):
    """Something that the reader decided or left out, and that a person should know."""

    message: str
    file: str | None = None
    line: int | None = None


class HistogramBin(BaseModel):
    """From `low` up to `high`, which only the last bin includes. In a bin of one value they are equal."""

    low: int | float | str
    high: int | float | str
    count: int


class ValueCount(BaseModel):
    value: JsonValue
    count: int


class ColumnStatistics(TableColumn):
    missing: int
    distinct: int | None = None
    distinct_is_exact: bool = True
    minimum: int | float | str | None = None
    maximum: int | float | str | None = None
    mean: float | None = None
    deviation: float | None = Field(default=None, description="The sample's standard deviation.")
    quartiles: list[float] | None = Field(default=None, description="Three; estimated in a long table.")
    histogram: list[HistogramBin] = Field(default=[], description="Of numbers, dates and timestamps.")
    common: list[ValueCount] = Field(default=[], description="Of texts and booleans, the most frequent first.")


class TablePreview(BaseModel):
    columns: list[TableColumn]
    rows: list[list[JsonValue]] = Field(description="The first ones. Dates and times are ISO 8601.")
    read_as: ReadOptions = Field(description="The options that were given or found.")
    notes: list[ReadNote]
    skipped_rows: int = Field(default=0, description="Malformed ones, with `bad_rows` set to `skip`.")


class TableSummary(TablePreview):
    row_count: int
    statistics: list[ColumnStatistics]
