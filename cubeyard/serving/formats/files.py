"""What one file is. Its content decides, and its name only what a damaged one was meant to be."""

from pathlib import Path

from cubeyard.serving.formats.found import Found
from cubeyard.serving.formats.onnx import may_be_onnx, read_onnx
from cubeyard.serving.formats.pickles import read_pickle
from cubeyard.serving.formats.saved_model import GRAPH_FILE
from cubeyard.serving.formats.wire import DamageError
from cubeyard.serving.formats.xgboost import is_xgboost
from cubeyard.serving.formats.zips import read_zip, unservable
from cubeyard.serving.signatures import Framework

_HEAD_BYTES = 2**20  # bzip2 gives nothing before the end of a block, which has up to 900 kB
_MEANT: dict[str, Framework] = {
    ".onnx": "onnx",
    ".pt": "torchscript",
    ".torchscript": "torchscript",
    ".pt2": "torch-export",
    ".joblib": "scikit-learn",
    ".pkl": "scikit-learn",
    ".pickle": "scikit-learn",
    ".ubj": "xgboost",
    ".bst": "xgboost",
    ".xgb": "xgboost",
}
_NEAR_MISSES = {
    b"\x89HDF": "is an HDF5 file. If Keras wrote it, write a SavedModel with model.export(FOLDER).",
    b"GGUF": "is a GGUF file. Run a server for it, such as llama.cpp, as a plain service.",
    b"version https://git-lfs": "is only a pointer of Git LFS. Fetch the file itself with `git lfs pull`.",
}
_LZ4 = b"\x04\x22\x4d\x18"


def read_file(file: Path) -> Found | None:
    """None if nothing suggests a model."""
    meant = _MEANT.get(file.suffix.lower())
    with file.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
    if why := next((why for mark, why in _NEAR_MISSES.items() if head.startswith(mark)), None):
        return unservable(file, why)
    try:
        found = _by_content(file, head, meant)
        if found is None and meant:
            raise DamageError("it does not begin as such a file does" if head else "it is empty")
    except DamageError as error:
        meant = meant or ("onnx" if may_be_onnx(head) else None)
        return meant and Found(meant, file.name, remarks=(damaged(file.name, error),))
    return found


def damaged(name: str, error: DamageError) -> str:
    return f"{name} seems damaged: {error}."


def _by_content(file: Path, head: bytes, meant: Framework | None) -> Found | None:
    if head.startswith(b"PK\x03\x04"):
        return read_zip(file)
    if is_xgboost(head):
        return Found("xgboost", file.name)
    if file.name == GRAPH_FILE:
        return unservable(file, "is only a part of a SavedModel. Give the folder that holds it.")
    if found := read_pickle(file, head):
        return found
    if meant == "scikit-learn" and head.startswith(_LZ4):  # the standard library cannot look inside
        return Found("scikit-learn", file.name)
    return read_onnx(file) if head and (meant == "onnx" or may_be_onnx(head)) else None
