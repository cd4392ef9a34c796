"""TensorRT's compiled engines: for which shapes one is built, and where it is kept."""

import ctypes
import fcntl
import hashlib
import json
import mmap
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnxruntime

from cubeyard.serving.signatures import ANY_SIZE, TensorSpec


def profile_for(inputs: Sequence[TensorSpec], most_rows: int) -> dict[str, str]:
    """The options for one engine that takes every size of a batch. Only first dimensions may vary."""
    if not any(ANY_SIZE in spec["shape"] for spec in inputs):
        return {}

    def shapes(rows: int) -> str:
        return ",".join(f"{spec['name']}:{'x'.join(map(str, [rows, *spec['shape'][1:]]))}" for spec in inputs)

    return {
        "trt_profile_min_shapes": shapes(1),
        "trt_profile_opt_shapes": shapes(most_rows),
        "trt_profile_max_shapes": shapes(most_rows),
    }


def key_of(path: Path, options: Mapping[str, str], machine: Mapping[str, object]) -> str:
    """ONNX Runtime names an engine by the graph's names, so a retrained model would get the old weights' engine."""
    digests = []
    for file in (path, *_external_data(path)):
        with file.open("rb") as content:
            digests.append(hashlib.file_digest(content, "sha256").hexdigest())
    facts = [digests, options, machine, onnxruntime.__version__]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:32]


def describe_machine() -> dict[str, object]:
    """The GPU that CUDA shows first, its driver, and the TensorRT that is loaded."""
    driver = ctypes.CDLL("libcuda.so.1")
    name, device, version = ctypes.create_string_buffer(256), ctypes.c_int(), ctypes.c_int()
    if (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(device), 0)
        or driver.cuDeviceGetName(name, len(name), device)
        or driver.cuDriverGetVersion(ctypes.byref(version))
    ):
        raise OSError("the driver does not name the GPU")
    mapped = {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    libraries = [file for file in mapped if os.path.basename(file).startswith("libnvinfer.so")]
    if not libraries:
        raise OSError("its library libnvinfer cannot be loaded")
    tensorrt = sorted(ctypes.CDLL(file).getInferLibVersion() for file in libraries)
    return {"gpu": name.value.decode(), "cuda": version.value, "tensorrt": tensorrt}


@contextmanager
def kept_in(folder: Path) -> Iterator[dict[str, str]]:
    """Gives the options for that cache. Replicas take turns, and what a failed or killed build left is removed."""
    folder.mkdir(parents=True, exist_ok=True)
    lock, proven = folder / "lock", folder / "proven"
    with lock.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        if not proven.exists():
            for leftover in set(folder.iterdir()) - {lock}:
                leftover.unlink()
        proven.unlink(missing_ok=True)
        yield {"trt_engine_cache_enable": "True", "trt_engine_cache_path": str(folder)}
        proven.touch()


def _external_data(path: Path) -> list[Path]:
    """The files below the model's folder that it names."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as model:
        names, start = set(), 0
        # In protobuf, the key "location" of a tensor's external data, and the tag of its value.
        while (start := model.find(marker := b"\x0a\x08location\x12", start)) >= 0:
            start += len(marker)
            low, high = model[start : start + 2].ljust(2, b"\0")
            length, start = (low, start + 1) if low < 128 else (low - 128 + high * 128, start + 2)
            names.add(os.fsdecode(model[start : start + length]))
    return [path.parent / name for name in sorted(names) if os.path.isfile(path.parent / name)]
