"""Tells what a pickle or joblib file holds from its first instructions, none of which is carried out."""

import bz2
import io
import lzma
import pickletools
import zlib
from contextlib import suppress
from pathlib import Path

from cubeyard.serving.formats.found import Found
from cubeyard.serving.formats.zips import SAVE_WHOLE, unservable

_LOOKED_AT_BYTES = 64 * 1024
_OLD_TORCH_MARK = 0x1950A86A20F9469CFC6C
_PREAMBLE = ("PROTO", "FRAME", "MEMOIZE", "BINPUT", "PUT")
_TEXTS = ("SHORT_BINUNICODE", "BINUNICODE")
_DATA_MODULES = ("builtins", "__builtin__", "collections", "joblib", "numpy", "pandas", "scipy")


def read_pickle(file: Path, head: bytes) -> Found | None:
    """None if it is no pickle."""
    data = _unpacked(head)
    if not data.startswith((b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05", b"ccopy_reg\n_reconstructor\n")):
        return None
    if (made := _outermost_class(data)) is None:
        return None
    package = made.partition(".")[0]
    if package == "torch":
        return unservable(file, SAVE_WHOLE)
    if made == "xgboost.core.Booster":
        return unservable(file, 'is a pickled Booster. Save it with save_model("model.ubj").')
    if package in _DATA_MODULES:
        return unservable(file, "is a pickle of plain data. Save the estimator itself, or a Pipeline.")
    if package in ("sklearn", "xgboost"):
        return Found("scikit-learn", file.name)
    remark = f"{file.name} holds a {made[:200]}, so the server must be able to import {package[:200]}."
    return Found("scikit-learn", file.name, remarks=(remark,))


def _unpacked(head: bytes) -> bytes:
    """joblib may compress in any of these ways, under any file name."""
    with suppress(zlib.error, lzma.LZMAError, OSError, EOFError):
        if head.startswith((b"\x78", b"\x1f\x8b")):
            return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(head, _LOOKED_AT_BYTES)
        if head.startswith(b"BZh"):
            return bz2.BZ2Decompressor().decompress(head, _LOOKED_AT_BYTES)
        if head.startswith((b"\xfd7zXZ", b"\x5d\x00")):
            return lzma.LZMADecompressor(memlimit=2**27).decompress(head, _LOOKED_AT_BYTES)
    return head[:_LOOKED_AT_BYTES]


def _outermost_class(data: bytes) -> str | None:
    texts: list[str] = []
    with suppress(ValueError, Warning):  # a bad escape in a text only warns
        for operation, argument, _ in pickletools.genops(io.BytesIO(data)):
            if operation.name in _TEXTS:
                texts.append(str(argument))
            elif operation.name in ("GLOBAL", "STACK_GLOBAL"):
                made = ".".join(str(argument).split(" ") if argument else texts[-2:])
                if not made.endswith("reg._reconstructor"):  # the class follows it
                    return made
            elif operation.name not in (*_PREAMBLE, "MARK"):
                return "torch" if argument == _OLD_TORCH_MARK else "builtins"
    return None
