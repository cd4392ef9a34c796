"""Tells apart what PyTorch and Keras save as zip files, by the names in them."""

import zipfile
from pathlib import Path

from cubeyard.serving.formats.found import Found
from cubeyard.serving.formats.wire import DamageError

_MOST_INDEX_BYTES = 16 * 2**20
SAVE_WHOLE = (
    "holds what torch.save wrote, which cannot be loaded without the model's own code. "
    "Save the model with torch.export.save or torch.jit.save, or as ONNX."
)


def read_zip(file: Path) -> Found | None:
    names = _names(file)
    inner = {name.partition("/")[2] for name in names}  # PyTorch puts all in one folder, named as the file was
    if "serialized_exported_program.json" in names | inner or {"archive_format", "models/model.json"} <= inner:
        return Found("torch-export", file.name)
    if {"data.pkl", "constants.pkl"} <= inner:
        return Found("torchscript", file.name)
    if "data.pkl" in inner:
        return unservable(file, SAVE_WHOLE)
    if "archive_format" in inner:
        return unservable(file, "is a compiled package, with no exported program. Save one with torch.export.save.")
    if {"config.json", "model.weights.h5"} <= names:
        return unservable(file, "is in Keras' own format. Write a SavedModel with model.export(FOLDER).")
    if "MAR-INF/MANIFEST.json" in names:
        return unservable(file, "is a TorchServe archive. Register the TorchScript file that is in it.")
    return None


def unservable(file: Path, why: str) -> Found:
    return Found("other", file.name, remarks=(f"{file.name} {why}",))


def _names(file: Path) -> set[str]:
    try:
        with file.open("rb") as stream:
            end = zipfile._EndRecData(stream)  # type: ignore[attr-defined]  # ZipFile would load an index of any size
            if end and end[zipfile._ECD_SIZE] > _MOST_INDEX_BYTES:  # type: ignore[attr-defined]
                raise DamageError(f"its index is larger than {_MOST_INDEX_BYTES >> 20} MiB")
            with zipfile.ZipFile(stream) as archive:
                return set(archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError, OSError):
        raise DamageError("the index at its end is missing or broken, as when a file is cut short") from None
