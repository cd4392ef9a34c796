"""Reads bytes as text in their likeliest encoding."""

import codecs

# With every encoding that it knows to choose from, the detector misreads more short files.
_LIKELY = (
    *(
        "utf-8",
        "utf-8-sig",
        "utf-16",
        "utf-16-le",
        "utf-16-be",
        "utf-32",
        "gb18030",
        "big5",
        "cp932",
        "euc-jp",
        "cp949",
    ),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r", "mac-roman"),
)


def decode(data: bytes, *, complete: bool) -> tuple[str, str] | None:
    """The text and its encoding, or None if it is no text. Unless `complete`, a character may be cut at the end."""
    encoding = "utf-8" if _is_utf8(data) else _detect(data)
    if encoding is None:
        return None
    text = codecs.getincrementaldecoder(encoding)("replace").decode(data, final=complete)
    return text.removeprefix("\ufeff"), encoding.lower()


def _is_utf8(data: bytes) -> bool:
    """The detector takes a log with a terminal's colour codes for binary."""
    try:
        return "\0" not in data.decode()
    except UnicodeDecodeError as error:
        return error.end == len(data) and not data[: error.start].isascii() and b"\0" not in data  # cut at the end


def _detect(data: bytes) -> str | None:
    from chardet import detect  # only here, since few files need its models

    return detect(data, max_bytes=len(data), prefer_superset=True, include_encodings=_LIKELY)["encoding"]
