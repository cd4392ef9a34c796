"""What a user can say about a table's files. Whatever is left out is found from their content."""

import codecs
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, field_validator

Format = Literal["csv", "excel", "jsonl", "parquet"]
DecimalMark = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]
CellType = Literal["text", "integer", "float", "boolean", "date", "time", "timestamp"]

_SUFFIXES = (
    ".csv",
    ".tsv",
    ".tab",
    ".psv",
    ".jsonl",
    ".ndjson",
    ".parquet",
    ".pq",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".xls",
    ".ods",
)


class ReadOptions(BaseModel):
    """How to read a table's files. Whatever is left out is found from their content."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Annotated[Format | None, Field(description="`csv` stands for any delimiter.")] = None
    encoding: Annotated[str | None, Field(max_length=40, description="Such as `gbk` or `cp1252`.")] = None
    delimiter: Annotated[str | None, Field(description="One character, or `tab`.")] = None
    sheet: Annotated[str | None, Field(description="The name of a workbook's sheet.")] = None
    header_line: Annotated[int | None, Field(ge=0, description="The line with the names; 0 if there is none.")] = None
    footer_rows: Annotated[
        int | None, Field(ge=0, le=100, description="How many rows at the end of each file are no data.")
    ] = None
    decimal: Annotated[DecimalMark | None, Field(description="The decimal mark.")] = None
    date_order: Annotated[DateOrder | None, Field(description="Of dates such as 03/04/2025.")] = None
    timezone: Annotated[str | None, Field(description="Of times that name none, such as `Europe/Paris`.")] = None
    missing: Annotated[list[str] | None, Field(description="Cells that stand for no value, in any column.")] = None
    types: Annotated[dict[str, CellType] | None, Field(description="Types by column name.")] = None
    bad_rows: Annotated[
        Literal["refuse", "skip"] | None, Field(description="Malformed rows that are skipped are still reported.")
    ] = None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            "".encode(name)
            return codecs.lookup(name).name
        except (LookupError, ValueError):
            raise ValueError("there is no such encoding") from None

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        if delimiter in ("tab", "\\t"):
            return "\t"
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n\0'):
            raise ValueError("a delimiter is `tab` or one character, and neither a quote nor a line end")
        return delimiter

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        from zoneinfo import ZoneInfo

        try:
            return name if name is None else ZoneInfo(name).key
        except (LookupError, ValueError, OSError):
            raise ValueError("there is no such time zone") from None


class TableFile(NamedTuple):
    path: Path
    name: str
    """As its owner knows it: `path` may be a blob's. It is shown in messages; the content decides the format."""


def is_table_name(name: str) -> bool:
    """Whether a file of this name is meant as a table."""
    return name.lower().removesuffix(".gz").endswith(_SUFFIXES)
