"""Turns an item into the one input that a model's signature names."""

import io
import json
import math
import wave
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from myapp.data.datasets.media import MOST_PIXELS
from myapp.errors import InvalidInputError
from myapp.labelling.annotations import Medium
from myapp.serving.services.views import ServedTensor

_NUMBERS = {"UINT8": "<u1", "INT32": "<i4", "INT64": "<i8", "FP16": "<f2", "FP32": "<f4", "FP64": "<f8"}
_CHANNELS = (1, 3)


class Request(NamedTuple):
    body: bytes
    headers: dict[str, str]
    size: tuple[int, int] | None = None
    """The width and height of the image as the model sees it, if that was decoded here."""


def check_input(medium: Medium, tensor: ServedTensor) -> None:
    shape = tensor.shape or []
    if tensor.datatype == "BYTES":
        return
    is_picture = tensor.datatype in _NUMBERS and medium == "image" and _layout(shape) is not None
    is_sound = tensor.datatype.startswith("FP") and medium == "audio" and len(shape) in (1, 2)
    if not (is_picture or is_sound):
        raise InvalidInputError(f"Its input {tensor.name!r}, {tensor.datatype} {shape}, cannot hold {medium}.")


def inference_request(medium: Medium, tensor: ServedTensor, content: bytes) -> Request:
    """Of the Open Inference Protocol, with the input as a binary tensor."""
    size = None
    if tensor.datatype == "BYTES":
        shape, data = (
            [1] * len([1] if tensor.shape is None else tensor.shape),
            len(content).to_bytes(4, "little") + content,
        )
    else:
        values, size = _pixels(content, tensor) if medium == "image" else (_samples(content, tensor.shape or []), None)
        shape, data = list(values.shape), values.astype(_NUMBERS[tensor.datatype]).tobytes()
    described = {"name": tensor.name, "shape": shape, "datatype": tensor.datatype}
    head = json.dumps({"inputs": [{**described, "parameters": {"binary_data_size": len(data)}}]}).encode()
    headers = {"Content-Type": "application/octet-stream", "Inference-Header-Content-Length": str(len(head))}
    return Request(head + data, headers, size)


def _layout(shape: list[int]) -> str | None:
    """A letter for each dimension: batch, channel, height, width, or all pixels of a grey square in a row."""
    match shape:
        case [_, channels, _, _] if channels in _CHANNELS:
            return "nchw"
        case [_, _, _, channels] if channels in _CHANNELS:
            return "nhwc"
        case [3, _, _]:
            return "chw"
        case [_, _, 3]:
            return "hwc"
        case [_, _, _]:
            return "nhw"
        case [_, count] if count > 0 and math.isqrt(count) ** 2 == count:
            return "np"
    return None


def _pixels(content: bytes, tensor: ServedTensor) -> tuple[NDArray[np.generic], tuple[int, int]]:
    layout = _layout(tensor.shape or []) or ""
    sizes = dict(zip(layout, tensor.shape or [], strict=True))
    if layout == "np":
        sizes["h"] = sizes["w"] = math.isqrt(sizes["p"])
    try:
        with Image.open(io.BytesIO(content)) as stored:
            if stored.width * stored.height > MOST_PIXELS:
                raise InvalidInputError(f"It has more than {MOST_PIXELS:,} pixels.")
            image = ImageOps.exif_transpose(stored).convert("RGB" if sizes.get("c") == 3 else "L")
    except (OSError, ValueError, SyntaxError) as error:
        raise InvalidInputError(f"The image is damaged: {error}.") from None
    width, height = (
        wanted if wanted > 0 else own for wanted, own in zip((sizes["w"], sizes["h"]), image.size, strict=True)
    )
    pixels = np.asarray(image.resize((width, height), Image.Resampling.BILINEAR)).reshape(height, width, -1)
    if "chw" in layout:
        pixels = pixels.transpose(2, 0, 1)
    sizes |= {"n": 1, "h": height, "w": width}
    pixels = pixels.reshape([sizes[letter] for letter in layout])
    return pixels / np.float32(255) if tensor.datatype.startswith("FP") else pixels, (width, height)


def _samples(content: bytes, shape: list[int]) -> NDArray[np.generic]:
    try:
        with wave.open(io.BytesIO(content)) as sound:
            if sound.getsampwidth() != 2:
                raise wave.Error
            frames = np.frombuffer(sound.readframes(sound.getnframes()), "<i2").reshape(-1, sound.getnchannels())
    except (wave.Error, EOFError, ValueError):
        raise InvalidInputError("Only a WAV file of 16 bits can be sent as samples.") from None
    mono = frames.mean(axis=1) / 2**15
    if (length := shape[-1]) > 0:
        mono = np.pad(mono[:length], (0, max(0, length - len(mono))))
    return np.asarray(mono.reshape(1, -1) if len(shape) == 2 else mono)
