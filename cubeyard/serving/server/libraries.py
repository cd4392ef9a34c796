"""Sees to it that this Python has what the server and the model need."""

import os
import sys
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path

from cubeyard.dsl.runtime.packages import install
from cubeyard.serving.formats.described import ADAPTER_FILE
from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.server.options import Options
from cubeyard.serving.signatures import Framework

_CACHE_VARIABLE = "CUBEYARD_PACKAGE_CACHE"
# Each maps a module to the requirement that brings it.
_SERVER = {
    "httptools": "httptools>=0.6",
    "numpy": "numpy>=1.26",
    "orjson": "orjson>=3.10",
    "uvicorn": "uvicorn>=0.34",
    "uvloop": "uvloop>=0.21",
}
_TORCH = {"torch": "torch>=2.6,<3"}
_FRAMEWORKS: dict[Framework, dict[str, str]] = {
    "onnx": {"onnxruntime": "onnxruntime"},
    "torchscript": _TORCH,
    "torch-export": _TORCH,
    "tensorflow": {"tensorflow": "tensorflow"},
    "scikit-learn": {"sklearn": "scikit-learn"},
    "xgboost": {"xgboost": "xgboost"},
    "transformers": _TORCH | {"transformers": "transformers>=5.27,<6"},
}
_ADAPTER = {"peft": "peft>=0.22,<1"}


def provide(framework: Framework, entry: Path, options: Options) -> Path | None:
    """Returns the temporary folder that installing made, if it made one."""
    needed = _FRAMEWORKS[framework] | (_ADAPTER if (entry / ADAPTER_FILE).exists() else {})
    if not (options.install_missing or options.packages):
        _require(needed)
    if missing := _missing(_SERVER | needed if options.install_missing else _SERVER):
        print(f"This Python lacks {' '.join(missing)}, so pip or the package cache provides them.", file=sys.stderr)
    if options.cache and _CACHE_VARIABLE not in os.environ and (missing or options.packages):
        (cache := options.cache / "packages").mkdir(parents=True, exist_ok=True)
        os.environ[_CACHE_VARIABLE] = str(cache)
    python = sys.executable
    try:
        install([*missing, *options.packages])
    except SystemExit as failure:
        if isinstance(failure.code, str):
            raise ModelError(failure.code) from None
        raise
    invalidate_caches()
    _require(needed)
    return None if sys.executable == python else Path(sys.executable).parents[1]


def _missing(needed: dict[str, str]) -> list[str]:
    return [requirement for module, requirement in needed.items() if not find_spec(module)]


def _require(needed: dict[str, str]) -> None:
    if missing := _missing(needed):
        raise ModelError(
            f"The model needs {' and '.join(missing)}, which {sys.executable} does not have. "
            "Install that with pip, or add --install-missing."
        )
