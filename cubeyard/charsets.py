"""Guesses the encoding of text, for tables and for previews alike. Internal."""

import codecs
import re

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# Korean's cp949 is not guessed: with it, half of all short Chinese tables are taken for Korean.
_LEGACY = ["gb18030", "big5", "cp932", "cp1251", "cp1252"]
_BIG5_LEADS = set(range(0xA4, 0xC0)) - set("°²µ".encode("cp1252"))  # an ASCII byte may complete these


def is_wide(sample: bytes) -> bool:
    """In UTF-16 and -32, at least the delimiters and line ends hold NULs."""
    return sample.count(0) * 50 > len(sample) or sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def guess_encoding(sample: bytes, *, complete: bool = True) -> str | None:
    """Unless `complete`, a character may be cut at the end."""
    if is_wide(sample):
        return _detect(sample, _WIDE)
    if _is_mostly_utf8(sample, complete=complete):
        return "utf-8"
    lines = [line for line in sample.splitlines(keepends=True) if not line.isascii()]
    telling = b"".join(lines if complete else lines[:-1] or lines)
    return _detect(telling, ["cp1252"] if _has_lone_accents(telling) else _LEGACY)


def _is_mostly_utf8(sample: bytes, *, complete: bool) -> bool:
    """One damaged character is no reason to garble all the others."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample, final=complete)
    damaged = text.count("\ufffd") - sample.count("\ufffd".encode())
    return damaged * 10 <= len(text) - len(text.encode("ascii", "ignore"))


def _has_lone_accents(sample: bytes) -> bool:
    """Other scripts come in runs of high bytes. The detector has no view on a lone one, as in `José` or `5 €`."""
    runs = re.findall(rb"[\x80-\xff]+", sample)
    return sum(len(run) == 1 and run[0] not in _BIG5_LEADS for run in runs) >= 0.9 * len(runs)


def _detect(sample: bytes, candidates: list[str]) -> str | None:
    from charset_normalizer import from_bytes  # slow to import, and UTF-8 does not need it

    match = from_bytes(sample, cp_isolation=candidates, threshold=0.5).best()
    return match.encoding.replace("_", "-") if match else None
