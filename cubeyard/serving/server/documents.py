"""JSON as the clients of inference servers write and read it."""

import json
from typing import Any

import orjson

from cubeyard.serving.server.errors import HttpError


def parse_object(body: bytes) -> dict[str, Any]:
    try:
        document = orjson.loads(body)
    except orjson.JSONDecodeError:
        document = _parse_leniently(body)
    if not isinstance(document, dict):
        raise HttpError(400, "The body must be a JSON object.")
    return document


def _parse_leniently(body: bytes) -> object:
    """The clients of both protocols write NaN and Infinity, and Windows writes a byte order mark or UTF-16."""
    try:
        document = json.loads(body)
        json.dumps(document, ensure_ascii=False).encode()  # fails on half of a surrogate pair
    except json.JSONDecodeError as error:
        raise HttpError(
            400, f"The body is not JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        ) from None
    except UnicodeError:
        raise HttpError(400, "The body is not JSON: it holds text that is not valid UTF-8.") from None
    except (ValueError, RecursionError):
        raise HttpError(400, "The body's JSON is nested too deeply, or has a number that is too long.") from None
    return document


def dump(document: object) -> bytes:
    data = orjson.dumps(document)
    if b"null" in data:  # which may stand for NaN or Infinity
        return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()
    return data
