"""Tells what a file is. Only operations import this, since it loads Pillow."""

import posixpath
import threading
import warnings
from contextlib import nullcontext
from dataclasses import dataclass
from errno import ENOSPC
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

from myapp.data.datasets.models import FileKind
from myapp.workspaces.decoding import decode

THUMBNAIL_SIDE = 320
MOST_PIXELS = 50_000_000
"""A larger image gets no thumbnail, since it would have to be held in memory."""
_MANY_PIXELS = 8_000_000
_ONE_LARGE_AT_A_TIME = threading.Lock()
_TEXT_SAMPLE_BYTES = 64 * 1024
_UNKNOWN = "application/octet-stream"
_IMAGE_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif")
_PLAYED: dict[str, tuple[FileKind, str]] = {
    ".wav": ("audio", "audio/wav"),
    ".mp3": ("audio", "audio/mpeg"),
    ".flac": ("audio", "audio/flac"),
    ".ogg": ("audio", "audio/ogg"),
    ".oga": ("audio", "audio/ogg"),
    ".opus": ("audio", "audio/ogg"),
    ".m4a": ("audio", "audio/mp4"),
    ".aac": ("audio", "audio/aac"),
    ".mp4": ("video", "video/mp4"),
    ".m4v": ("video", "video/mp4"),
    ".webm": ("video", "video/webm"),
    ".mov": ("video", "video/quicktime"),
    ".mkv": ("video", "video/x-matroska"),
    ".avi": ("video", "video/x-msvideo"),
    ".ogv": ("video", "video/ogg"),
}
_PROSE_SUFFIXES = (".txt", ".text", ".md", ".rst", "")
_QUARTER_TURNS = (5, 6, 7, 8)

Image.MAX_IMAGE_PIXELS = None  # so that the size of any image is read; MOST_PIXELS bounds what is decoded
warnings.filterwarnings("ignore", module="PIL")


@dataclass(frozen=True)
class Described:
    kind: FileKind = "other"
    media_type: str = _UNKNOWN
    width: int | None = None
    height: int | None = None
    thumbnail: Path | None = None
    remark: str | None = None


def is_seen_or_heard(path: str) -> bool:
    return _suffix(path) in (*_IMAGE_SUFFIXES, *_PLAYED)


def describe(path: str, place: Path, thumbnail: Path) -> Described:
    """No media type that it gives can run in a browser: SVG and HTML are plain text."""
    if (suffix := _suffix(path)) in _IMAGE_SUFFIXES:
        return _describe_image(place, thumbnail)
    if suffix in _PLAYED:
        return Described(*_PLAYED[suffix]) if place.stat().st_size else Described(remark="It is empty.")
    with place.open("rb") as stream:
        sample = stream.read(_TEXT_SAMPLE_BYTES)
    if (text := decode(sample, complete=len(sample) < _TEXT_SAMPLE_BYTES)) is None:
        return Described()
    return Described("text" if suffix in _PROSE_SUFFIXES else "other", f"text/plain; charset={text[1]}")


def _describe_image(place: Path, thumbnail: Path) -> Described:
    try:
        with Image.open(place, formats=_IMAGE_FORMATS) as image:
            media_type = "image/jpeg" if image.format == "MPO" else Image.MIME[image.format or ""]
            width, height = image.size
            image.draft(None, (THUMBNAIL_SIDE, THUMBNAIL_SIDE))  # a JPEG is then decoded at a fraction of its size
            if image.width * image.height > MOST_PIXELS:
                remark = f"It has more than {MOST_PIXELS:,} pixels, and so no thumbnail."
                return Described("image", media_type, width, height, remark=remark)
            with _ONE_LARGE_AT_A_TIME if image.width * image.height > _MANY_PIXELS else nullcontext():
                # Pillow turns a TIFF as it opens it.
                if image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS:
                    width, height = height, width
                _shrunk(image).save(thumbnail, "WEBP", quality=75, method=2)
    except Exception as error:  # Pillow's decoders raise all sorts for a damaged file
        if isinstance(error, MemoryError) or getattr(error, "filename", None) or getattr(error, "errno", 0) == ENOSPC:
            raise
        return Described(remark="It is damaged or no image, so it is kept as a plain file.")
    return Described("image", media_type, width, height, thumbnail)


def _shrunk(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # more than 8 bits, which converting would clip to white
        image = image.convert("F")
        low, high = image.getextrema()
        scale = 255 / (float(high) - float(low) or 1)  # type: ignore[arg-type]  # one band
        image = image.point(lambda value: (value - low) * scale)
    if image.mode not in ("RGB", "RGBA", "L"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    return ImageOps.exif_transpose(image)


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()
