"""The script. The other modules follow it packed, so that nothing takes their text for paths or variables."""

from __future__ import annotations

import base64
import json
import sys
import zlib
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

PACKAGE = "cubeyard_workload"


class _Importer:
    """From memory, so that a full disk can still be reported."""

    def __init__(self, files: dict[str, str]) -> None:
        self._files = files

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != PACKAGE or (module and f"{module}.py" not in self._files):
            return None
        loader: Any = self
        return ModuleSpec(name, loader, is_package=not module)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        source = self._files.get(module.__name__.partition(".")[2] + ".py", "")
        exec(compile(source, module.__name__, "exec"), vars(module))


def run(packed: str) -> None:
    files, start = json.loads(zlib.decompress(base64.urlsafe_b64decode(packed)))
    sys.meta_path.append(_Importer(files))
    import_module(f"{PACKAGE}.starting").main(start)
