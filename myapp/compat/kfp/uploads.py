"""Takes the file out of an upload, which the clients send as a form."""

import io
from typing import NamedTuple, NoReturn

from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.formparser import FormDataParser
from werkzeug.http import parse_options_header

from myapp.errors import InvalidInputError, UnsupportedError
from myapp.rest import Call
from myapp.runs.models import DISPLAY_NAME_LENGTH

_FIELD = "uploadfile"


class File(NamedTuple):
    data: bytes
    name: str = ""


def uploaded_file(call: Call, body: bytes) -> File:
    kind, options = parse_options_header(call.headers.get("content-type"))
    parser = FormDataParser(lambda *_, **__: io.BytesIO(), max_form_parts=20)
    try:
        file = parser.parse(io.BytesIO(body), kind, len(body), options)[2].get(_FIELD)
    except RequestEntityTooLarge:
        file = None
    if file is None:
        raise InvalidInputError(f"The request holds no file. Send it as multipart/form-data, in the field {_FIELD}.")
    return File(file.read(), (file.filename or "").replace("\0", "")[:DISPLAY_NAME_LENGTH])


def refuse_address() -> NoReturn:
    raise UnsupportedError("The server fetches no pipeline from an address. Download the file, and upload it.")
