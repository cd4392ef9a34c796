"""Guesses the encoding of text, for tables and for previews alike. Internal."""

import codecs
import re

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# Korean's cp949 is not guessed: with it, half of all short Chinese tables are taken for Korean.
_LEGACY = ["gb18030", "big5", "cp932", "cp1251", "cp1252"]
# A run of high bytes as western words have them: accents beside plain letters, and signs that stand by themselves.
_WESTERN = re.compile(
    r"[^\0-\x7f](?![@-\xff\u0100-\u2122])"  # no encoding of two bytes a character allows this
    r"|[À-ÿŒœŠšŽž€…‘’“”„•–—™¡¿«»£©®°²µ´\xa0](?![^\0-\x7f])"
    r"|[‘“„«¡¿\xa0][À-ÿ€»](?![^\0-\x7f])"
    r"|(?<=[A-Za-z])(?:[ß-ÿœ]{1,3}|[À-Þ]{1,3})[’”“»…\xa0]?(?![^\0-\x7f])"
    r"|[À-ÿ][ß-ÿ](?=[a-z]{2})"
)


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
    # The detector needs more text than a short table has, so the two usual cases are known by their looks.
    if _is_western(telling):
        return "cp1252"
    return "gb18030" if _is_everyday_chinese(telling) else _detect(telling, _LEGACY)


def _is_mostly_utf8(sample: bytes, *, complete: bool) -> bool:
    """One damaged character is no reason to garble all the others."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample, final=complete)
    damaged = text.count("\ufffd") - sample.count("\ufffd".encode())
    return damaged * 10 <= len(text) - len(text.encode("ascii", "ignore"))


def _is_western(sample: bytes) -> bool:
    """Other scripts come in long runs of high bytes."""
    text = sample.decode("cp1252", "replace")
    if "\ufffd" in text or re.search(r"[\0-\x08\x0e-\x19]", text):
        return False
    runs = [bool(_WESTERN.match(text, run.start())) for run in re.finditer(r"[^\0-\x7f]+", text)]
    return sum(runs) >= 0.8 * len(runs)


def _is_everyday_chinese(sample: bytes) -> bool:
    """GBK begins the 3,755 most used characters with B0 to D7, and its punctuation with A1 and A3."""
    try:
        sample.decode("gb18030")
    except UnicodeDecodeError:
        return False
    pairs = re.findall(rb"[\x81-\xfe].", sample)
    usual = sum(second > 0xA0 and (0xB0 <= first <= 0xD7 or first in (0xA1, 0xA3)) for first, second in pairs)
    is_all_gb2312 = all(second > 0xA0 and not 0xA4 <= first <= 0xAF for first, second in pairs)
    return usual >= (0.5 if is_all_gb2312 else 0.85) * len(pairs)


def _detect(sample: bytes, candidates: list[str]) -> str | None:
    from charset_normalizer import from_bytes  # slow to import, and UTF-8 does not need it

    match = from_bytes(sample, cp_isolation=candidates, threshold=0.5).best()
    return match.encoding.replace("_", "-") if match else None
