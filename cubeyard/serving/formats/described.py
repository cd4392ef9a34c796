"""Folders that describe themselves: the training templates', Hugging Face's, and any with `cubeyard-model.json`."""

import json
import math
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args
from unicodedata import normalize

from cubeyard.serving.formats.found import Adapter, Found
from cubeyard.serving.formats.tensors import MOST_DIMENSIONS, MOST_TENSORS
from cubeyard.serving.formats.wire import DamageError
from cubeyard.serving.signatures import ANY_SIZE, Datatype, Framework, Signature, TensorSpec

DESCRIPTION = "cubeyard-model.json"
ADAPTER_FILE = "adapter_config.json"
_MOST_BYTES = 8 * 2**20
_WEIGHTS = ("*.safetensors", "pytorch_model*.bin")


def read_object(file: Path) -> dict[str, Any]:
    with file.open("rb") as stream:
        data = stream.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise DamageError(f"it is larger than {_MOST_BYTES >> 20} MiB")
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        raise DamageError(f"it is not JSON at line {error.lineno}, column {error.colno}") from None
    except (ValueError, RecursionError):
        raise DamageError("it is not JSON") from None
    if not isinstance(document, dict):
        raise DamageError("it is not a JSON object")
    return document


def is_trained_folder(folder: Path) -> bool:
    """As `cubeyard.jobs.model` writes it. Others may have two files of these names."""
    try:
        return (folder / "model.joblib").is_file() and {"format", "features", "classes"} <= _trained(folder).keys()
    except (DamageError, OSError):
        return False


def read_trained_folder(folder: Path) -> Found:
    """A request has a column for each feature, as the table had."""
    described = _trained(folder)
    features, classes = described["features"], described["classes"]
    if not isinstance(classes, list) or not _are_named(features):
        raise DamageError("its `features` or `classes` are not as a training writes them")
    inputs = [_column(each["name"], "FP64" if each.get("kind") == "number" else "BYTES") for each in features]
    outputs = [_column("prediction", "BYTES" if classes else "FP64")]
    if classes:
        outputs.append(TensorSpec(name="probabilities", datatype="FP64", shape=[ANY_SIZE, len(classes)]))
    return Found("scikit-learn", ".", Signature(inputs=inputs, outputs=outputs))


def read_hugging_face(folder: Path) -> Found | None:
    """One whose only weights are an ONNX file is not for Transformers."""
    if (folder / ADAPTER_FILE).is_file():
        return Found("transformers", ".", adapter=_adapter(read_object(folder / ADAPTER_FILE)))
    if (folder / "config.json").is_file() and any(any(folder.glob(pattern)) for pattern in _WEIGHTS):
        config = read_object(folder / "config.json")
        return Found("transformers", ".") if "model_type" in config or "architectures" in config else None
    return None


def declared_entry(folder: Path, described: dict[str, Any]) -> Path | None:
    if (entry := described.get("entry")) is None:
        return None
    if isinstance(entry, str) and not entry.startswith("/") and ".." not in entry.split("/"):
        for name in (entry, normalize("NFC", entry), normalize("NFD", entry)):  # macOS may spell accents otherwise
            if os.path.exists(folder / name):
                return folder / name
    raise DamageError("its `entry` names no file or folder beside it")


def as_described(found: Found, described: dict[str, Any]) -> Found:
    """What the folder says of itself comes before what its files show."""
    if described.get("format", 1) != 1:
        raise DamageError("its `format` is not 1, so a newer Cubeyard may have written it")
    if (framework := described.get("framework", found.framework)) not in get_args(Framework):
        raise DamageError(f"its `framework` is none of {', '.join(get_args(Framework))}")
    if framework != found.framework:
        found = Found(framework, found.entry)
    if (signature := described.get("signature")) is not None:
        found = replace(found, signature=_signature(signature))
    metrics = described.get("metrics")
    given = [each for each in metrics.items() if each[1] is not None] if isinstance(metrics, dict) else []
    usable = {name: float(value) for name, value in given if _is_finite(value)}
    if unusable := ", ".join([repr(name[:100]) for name, _ in given if name not in usable][:5]):
        remark = f"Metrics of {DESCRIPTION} that are no finite numbers were left out: {unusable}."
        found = replace(found, remarks=(*found.remarks, remark))
    return replace(found, metrics=usable)


def _adapter(config: dict[str, Any]) -> Adapter:
    base, revision = (
        text if isinstance(text, str) and 0 < len(text) <= 1024 and text.isprintable() else None
        for text in (config.get("base_model_name_or_path"), config.get("revision"))
    )
    of_layers = config.get("rank_pattern")
    ranks = [config.get("r"), *(of_layers.values() if isinstance(of_layers, dict) else ())]
    return Adapter(base=base, revision=revision, rank=max((each for each in ranks if type(each) is int), default=None))


def _signature(given: object) -> Signature:
    if not isinstance(given, dict) or not _are_named(given.get("inputs")) or not _are_named(given.get("outputs")):
        raise DamageError("its `signature` needs the lists `inputs` and `outputs`, of tensors with distinct names")
    return Signature(inputs=[*map(_tensor, given["inputs"])], outputs=[*map(_tensor, given["outputs"])])


def _tensor(given: dict[str, Any]) -> TensorSpec:
    name, shape = given["name"], given.get("shape")
    if given.get("datatype") not in get_args(Datatype):
        raise DamageError(f"the `datatype` of {name[:100]!r} is none of {', '.join(get_args(Datatype))}")
    spec = TensorSpec(name=name, datatype=given["datatype"])
    if shape is None:
        return spec
    is_list = isinstance(shape, list) and len(shape) <= MOST_DIMENSIONS
    if not is_list or not all(type(size) is int and ANY_SIZE <= size < 2**63 for size in shape):
        raise DamageError(f"the `shape` of {name[:100]!r} is no list of sizes, with -1 for any")
    spec["shape"] = shape
    return spec


def _are_named(items: object) -> bool:
    if not isinstance(items, list) or len(items) > MOST_TENSORS:
        return False
    names = [each.get("name") if isinstance(each, dict) else None for each in items]
    return all(isinstance(name, str) and name and _is_text(name) for name in names) and len(set(names)) == len(names)


def _is_text(name: str) -> bool:
    """JSON can spell half of a surrogate pair."""
    return name.encode(errors="replace").decode() == name


def _is_finite(value: object) -> bool:
    return (type(value) is float and math.isfinite(value)) or (type(value) is int and abs(value) < 2**1023)


def _trained(folder: Path) -> dict[str, Any]:
    return read_object(folder / "model.json") if (folder / "model.json").is_file() else {}


def _column(name: str, datatype: Datatype) -> TensorSpec:
    return TensorSpec(name=name, datatype=datatype, shape=[ANY_SIZE])
