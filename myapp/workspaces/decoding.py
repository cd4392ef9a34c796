"""Reads bytes as text in their likeliest encoding."""

import codecs
import re

from charset_normalizer import from_bytes

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CONTROLS = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f\x7f]")  # not those of terminals: bell, backspace, escape
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_SAMPLE_BYTES = 16 * 1024
# For each: the two-byte codes of everyday characters and punctuation, and the codec to read it with. Text in one of
# these often decodes in the others too, but as rare characters. Korean's range lies inside Chinese's.
_EAST_ASIAN = (
    ("gb18030", ((0xA1A1, 0xA3FE), (0xB0A1, 0xD7F9))),
    ("cp949", ((0xA1A1, 0xA3FE), (0xB0A1, 0xC8FE))),
    ("cp932", ((0x8140, 0x8396), (0x889F, 0x9872))),
    ("cp950", ((0xA140, 0xC67E),)),
    ("euc-jp", ((0xA1A1, 0xA5F6), (0xB0A1, 0xCFD3))),
)
_ALPHABETS = ["cp1251", "koi8_r", "cp1253", "cp1255", "cp1256", "cp874"]


def decode(data: bytes, *, complete: bool) -> tuple[str, str] | None:
    """The text and its encoding, or None if it is no text. Unless `complete`, a character may be cut at the end."""
    mark, encoding = next((each for each in _MARKS if data.startswith(each[0])), (b"", ""))
    encoding = encoding or _unmarked_utf16(data) or _guess(data)
    text = codecs.getincrementaldecoder(encoding)("replace").decode(data[len(mark) :], final=complete)
    odd = len(_CONTROLS.findall(text)) + text.count("\ufffd") / 10
    return None if odd > max(0.9, len(text) / 100) else (text, encoding)


def _unmarked_utf16(data: bytes) -> str | None:
    """Spaces, digits and line breaks have a zero byte, always on the same side."""
    even, odd = data[:_SAMPLE_BYTES:2].count(0), data[1:_SAMPLE_BYTES:2].count(0)
    if max(even, odd) <= max(10 * min(even, odd), min(len(data), _SAMPLE_BYTES) / 40, 1):
        return None
    encoding = "utf-16-le" if odd > even else "utf-16-be"
    return encoding if _strictly(data, encoding) else None


def _guess(data: bytes) -> str:
    lenient = codecs.getincrementaldecoder("utf-8")("replace").decode(data)
    faults = lenient.count("\ufffd") - data.count("\ufffd".encode())
    if 4 * faults <= len(lenient) - len(lenient.encode("ascii", "ignore")):  # a few stray bytes, as in a log
        return "utf-8" if faults or len(lenient.encode()) == len(data) or not lenient.isascii() else "cp1252"
    sample = b"\n".join(line for line in data.split(b"\n") if not line.isascii())[:_SAMPLE_BYTES]
    runs = _NOT_ASCII.findall(sample)
    if sum(map(len, runs)) < 1.5 * len(runs) and not _is_japanese(sample):  # accents stand alone among plain letters
        return "cp1252"
    shares = {name: _everyday_share(sample, name, ranges) for name, ranges in _EAST_ASIAN}
    best = max(shares, key=shares.__getitem__)
    if shares[best] < 0.8:
        match = from_bytes(sample, cp_isolation=_ALPHABETS, threshold=0.5).best()
        return match.encoding if match else "cp1252"
    if shares["cp949"] == 1 and sum(map(len, runs)) >= 16:  # so much Chinese would leave Korean's range
        return "cp949"
    return best


def _is_japanese(sample: bytes) -> bool:
    """The second byte of Shift JIS is often an ASCII letter, so its runs are short too."""
    return bool(re.search("[\u3041-\u30ff]{2}", _strictly(sample, "cp932") or ""))


def _everyday_share(sample: bytes, encoding: str, ranges: tuple[tuple[int, int], ...]) -> float:
    codes = [each.encode(encoding, "replace") for each in _strictly(sample, encoding) or "" if not each.isascii()]
    if encoding == "gb18030":  # below that lie its rare additions
        codes = [code if code[-1] >= 0xA1 else b"" for code in codes]
    everyday = sum(any(low <= int.from_bytes(code) <= high for low, high in ranges) for code in codes)
    return everyday / len(codes) if codes else 0


def _strictly(data: bytes, encoding: str) -> str | None:
    try:
        return codecs.getincrementaldecoder(encoding)().decode(data)
    except UnicodeError:
        return None
