"""Tensors as the binary extension lays them out: little-endian, row-major, and each of BYTES after its length."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubeyard.serving.protocols.values import DTYPES
from cubeyard.serving.protocols.wording import quoted
from cubeyard.serving.runtimes.interface import InputError


def from_bytes(name: str, data: memoryview, datatype: str, count: int) -> NDArray[Any]:
    dtype = DTYPES[datatype]
    if datatype == "BYTES":
        return _strings(name, data, count)
    if len(data) != count * dtype.itemsize:
        raise InputError(
            f"By its shape, the input {quoted(name)} has {count:,} values of {datatype}, which take "
            f"{count * dtype.itemsize:,} bytes, but its binary_data_size is {len(data):,}."
        )
    stored = np.dtype(np.uint8) if datatype == "BOOL" else dtype.newbyteorder("<")
    return np.frombuffer(data, stored).astype(dtype)  # a copy, so that it is aligned and writable


def to_bytes(array: NDArray[Any]) -> bytes:
    if array.dtype.kind == "O":
        return b"".join(len(each).to_bytes(4, "little") + each for each in array.ravel().tolist())
    return array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()


def _strings(name: str, data: memoryview, count: int) -> NDArray[Any]:
    strings: list[bytes] = []
    end = 0
    while end < len(data) and len(strings) < count:
        start = end + 4
        end = start + int.from_bytes(data[end:start], "little")
        strings.append(bytes(data[start:end]))
    if end != len(data) or len(strings) != count:
        raise InputError(
            f"By its shape, the input {quoted(name)} has {count:,} strings, each after its length in 4 bytes, "
            f"but its {len(data):,} bytes of binary data do not hold exactly that."
        )
    return np.array(strings, object)
