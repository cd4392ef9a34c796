"""One JSON object a line. Its keys are the columns."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cubeyard.tables.cells import BLOCK_CHARACTERS, Block, OnFault, StoredJson, StoredNumber, StoredText, check_width
from cubeyard.tables.options import ReadOptions
from cubeyard.tables.problems import SKIP, TableError
from cubeyard.tables.text import TextFile

_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_BLOCK_CELLS = 200_000


class JsonLines:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._text = TextFile(path, options.encoding)
        self.names: list[str] = []
        self.unnamed: set[str] = set()
        self.found: dict[str, Any] = {"encoding": self._text.encoding}
        self.notes = self._text.notes

    def blocks(self, on_fault: OnFault) -> Iterator[Block]:
        records, keys, size = dict[int, dict[str, Any]](), dict[str, Any](), 0
        for number, line in enumerate(self._text.lines(on_fault), 1):
            if not line.strip() or (record := _record(number, line, on_fault)) is None:
                continue
            records[number] = record
            keys |= record
            check_width(len(keys))
            if (size := size + len(line)) > 4 * BLOCK_CHARACTERS or len(records) * len(keys) > _BLOCK_CELLS:
                yield _block(records, keys)
                records, keys, size = {}, {}, 0
        if records:
            yield _block(records, keys)

    def share_read(self) -> float:
        return self._text.share_read


def _record(number: int, line: str, on_fault: OnFault) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
        if _ESCAPED_SURROGATE.search(line):
            json.dumps(record, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        record, cause = None, f"is not valid JSON: {error.msg.removesuffix(' at').lower()} at character {error.pos + 1}"
    except UnicodeEncodeError:
        record, cause = None, "holds half of a surrogate pair, which is no character"
    except (ValueError, RecursionError):
        record, cause = None, "is nested too deeply, or holds a number of thousands of digits"
    else:
        cause = "is not a JSON object"
    if isinstance(record, dict):
        return record
    if number == 1 and (line.lstrip().startswith("[") or line.strip() == "{"):
        message = "The data is one JSON document, but JSON Lines has one object on each line."
        raise TableError(message, "Convert it, for example with `jq -c '.[]'`.", line=1)
    on_fault(TableError(f"Line {number} {cause}.", "Correct or remove it.", line=number, choices=[SKIP]))
    return None


def _block(records: dict[int, dict[str, Any]], keys: dict[str, Any]) -> Block:
    return Block(list(records), {key: [_cell(record.get(key)) for record in records.values()] for key in keys})


def _cell(value: object) -> str:
    if isinstance(value, str):
        return StoredText(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return StoredNumber(value)
    if isinstance(value, list | dict):
        return StoredJson(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
    return "" if value is None else str(value)
