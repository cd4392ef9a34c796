"""Sprig's JSON, base64, base32, checksum and identifier functions."""

import base64
import hashlib
import re
import uuid
import zlib
from collections.abc import Callable
from functools import partial

from ..errors import ExpressionError
from ..functions import Function, World
from ..gojson import read_json, write_json
from ..gostrings import decode_base64, encode_base64, from_bytes, to_bytes
from ..limits import spend, spend_text
from ..values import Value


def _lenient(body: Callable[[Value], Value], fallback: Callable[[ExpressionError], Value]) -> Callable[[Value], Value]:
    def attempt(value: Value) -> Value:
        try:
            return body(value)
        except ExpressionError as error:
            return fallback(error)

    return attempt


def _encode_base32(text: str) -> str:
    spend(len(text) // 4)
    return base64.b32encode(to_bytes(text)).decode()


def _decode_base32(text: str) -> str:
    spend(len(text) // 4)
    packed = text.replace("\r", "").replace("\n", "")
    try:
        return from_bytes(base64.b32decode(packed))
    except ValueError:
        stray = re.search("[^A-Z2-7]", packed)
        return f"illegal base32 data at input byte {stray.start() if stray else len(packed) // 8 * 8}"


def _digest(algorithm: str) -> Function:
    return Function("string", lambda text: hashlib.new(algorithm, to_bytes(text), usedforsecurity=False).hexdigest())


def _random_bytes(world: World, count: int) -> str:
    if count < 0:
        raise ExpressionError(f"the count is negative ({count})")
    spend_text(count)
    return encode_base64(world.random.randbytes(count))


_pretty_json = partial(write_json, indent=True)
_raw_json = partial(write_json, escape_html=False)
ENCODINGS = {
    "fromJson": Function("string", _lenient(read_json, lambda _: None)),
    "mustFromJson": Function("string", read_json),
    "toJson": Function("any", _lenient(write_json, lambda _: "")),
    "mustToJson": Function("any", write_json),
    "toPrettyJson": Function("any", _lenient(_pretty_json, lambda _: "")),
    "mustToPrettyJson": Function("any", _pretty_json),
    "toRawJson": Function("any", _raw_json),
    "mustToRawJson": Function("any", _raw_json),
    "b64enc": Function("string", lambda text: encode_base64(to_bytes(text))),
    "b64dec": Function("string", _lenient(decode_base64, str)),  # Sprig gives the error's text as the result
    "b32enc": Function("string", _encode_base32),
    "b32dec": Function("string", _decode_base32),
    "sha1sum": _digest("sha1"),
    "sha256sum": _digest("sha256"),
    "sha512sum": _digest("sha512"),
    "adler32sum": Function("string", lambda text: str(zlib.adler32(to_bytes(text)))),
    "randBytes": Function("int", _random_bytes, worldly=True),
    "uuidv4": Function("", lambda world: str(uuid.UUID(int=world.random.getrandbits(128), version=4)), worldly=True),
}
