"""JSON, with line numbers. A YAML parser will not do: it refuses tabs and escaped surrogate pairs."""

import json
import re

from cubeyard.workflow.document import SourceList, SourceMap
from cubeyard.workflow.reading.tree import TreeBuilder, UnreadableError, too_deep

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}\n]|[-+.\w]+')
_BLANKS = re.compile(r"[ \t\r\n]*")
# Only judges the syntax, so it converts nothing and keeps nothing.
_CHECKER = json.JSONDecoder(parse_int=len, parse_float=len, object_pairs_hook=len)


def json_syntax_error(text: str) -> UnreadableError | None:
    """Why `text` is not one or more JSON values, if it is not."""
    end = 0
    try:
        while (blanks := _BLANKS.match(text, end)) and blanks.end() < len(text):
            _, end = _CHECKER.raw_decode(text, blanks.end())
    except json.JSONDecodeError as error:
        message = f"This is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
        return UnreadableError(error.lineno, message, "Check the commas, brackets and quotes here.")
    except RecursionError:
        line = text.count("\n", 0, end) + 1
        return too_deep(line)
    return None


def parse_json(text: str) -> SourceList:
    """Every value of `text`, whose syntax is known to be right."""
    builder = TreeBuilder()
    line = 1
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token[0] == '"':
            builder.scalar(json.loads(token) if "\\" in token else token[1:-1], line, unquoted=False)
        elif token == "\n":
            line += 1
        elif token == "{":
            builder.begin(SourceMap(line))
        elif token == "[":
            builder.begin(SourceList(line))
        elif token in ("}", "]"):
            builder.end()
        else:
            builder.scalar(token, line, unquoted=True)
    return builder.roots
