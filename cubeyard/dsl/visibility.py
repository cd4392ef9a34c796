"""Decides of each global that a task's function reads whether the task can have it, and how."""

import ast
import builtins
import inspect
import site
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from cubeyard.dsl.mistakes import Place
from cubeyard.dsl.runtime import reporting
from cubeyard.dsl.snapshots import Included

HELPERS = "__import__('cubeyard_reporting')"


_UNDEFINED = object()


@dataclass
class Global:
    name: str
    part: Included
    place: Place

    @property
    def reader(self) -> Any:
        return self.part.owner

    @cached_property
    def value(self) -> Any:
        builtin = getattr(builtins, self.name, _UNDEFINED)
        value = self._visible().get(self.name, builtin)
        return builtin if builtin is not _UNDEFINED and _is_builtin_for_notebooks(self.name, value) else value

    def check_attribute(self, attribute: str) -> None:
        if self.value is sys.modules["cubeyard.dsl"] and attribute and attribute not in reporting.__all__:
            message = f"Inside a task there is no dsl.{attribute}, only the helpers such as dsl.log_metric."
            self.place.report(message, "Use it in the pipeline, and pass what the task needs as an argument.")

    def statements(self, result_class: Any) -> list[str]:
        """Those that give the name its meaning inside the task."""
        name, value = self.name, self.value
        if value is _UNDEFINED:
            self.place.report(f"{self.reader.__name__} uses {name!r}, which is not defined.", "Import or define it.")
        if value is getattr(builtins, name, _UNDEFINED):
            return []
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
        if home == "cubeyard":
            return [HELPERS, f"{name} = __import__('cubeyard.dsl')"]
        if home == "cubeyard.dsl":
            return [f"{name} = {HELPERS}"]
        if home == "cubeyard.dsl.runtime.reporting":
            return [f"{name} = {HELPERS}.{value.__name__}"]
        if value is result_class and value is not None:
            return [f"{name} = {_remade(value)}"]
        if imports := list(self._imports(value)):
            return imports
        self.place.report(
            f"{self.reader.__name__} uses the global {name!r}, which it cannot see when it runs as a task.",
            self._fix(value),
        )
        return []

    def _fix(self, value: object) -> str:
        if isinstance(value, ModuleType):
            return "Put that module in the image and import it in the function, or list its functions in include=."
        if hasattr(type(value), "to_component"):
            return f"Call that task from the pipeline, or add include=[{self.name}.function] to @dsl.task."
        if inspect.isfunction(value) or inspect.isclass(value):
            return f"Define it inside the function, or add include=[{self.name}] to @dsl.task."
        return "Pass it as an argument, or define it inside the function."

    def _visible(self) -> dict[str, Any]:
        if not inspect.isfunction(function := inspect.unwrap(self.reader)):
            return vars(sys.modules[self.reader.__module__])
        names = dict(function.__globals__)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            try:
                names[name] = cell.cell_contents
            except ValueError:  # not assigned yet
                names.pop(name, None)
        return names

    def _imports(self, value: object) -> Iterator[str]:
        """The file's own imports of it, if they are of an installed package. A notebook's may be in another cell."""
        found = False
        for node in ast.walk(self.part.snapshot.tree):
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                if isinstance(node, ast.ImportFrom):
                    module, bound = "" if node.level else node.module or "", alias.asname or alias.name
                    imported = getattr(sys.modules.get(module), alias.name, None)
                    statement = f"from {module} import {ast.unparse(alias)}"
                else:
                    module, bound = alias.name, alias.asname or alias.name.partition(".")[0]
                    imported = sys.modules.get(module if alias.asname else bound)
                    statement = f"import {ast.unparse(alias)}"
                if bound == self.name and imported is value and _is_installed(module):
                    found = True
                    yield statement
        home, own_name = getattr(value, "__module__", None) or "", getattr(value, "__name__", "")
        if found or not isinstance(own_name, str):
            return
        if isinstance(value, ModuleType) and _is_installed(own_name):
            yield f"import {own_name} as {self.name}"
        elif _is_installed(home):
            packages = (".".join(home.split(".")[: n + 1]) for n in range(home.count(".") + 1))
            for package in [each for each in packages if getattr(sys.modules.get(each), own_name, None) is value][:1]:
                yield f"from {package} import {own_name} as {self.name}"


def _is_installed(module: str) -> bool:
    """As opposed to the user's own files, which the task will not have."""
    top = module.partition(".")[0]
    if top not in sys.modules or top == "__main__":
        return False
    loaded = sys.modules[top]
    file = getattr(loaded, "__file__", None) or next(iter(getattr(loaded, "__path__", ())), None)
    if file is None:
        return top in sys.stdlib_module_names
    return top == "cubeyard" or is_installed_file(file)


def is_installed_file(file: str) -> bool:
    folders = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    return "site-packages" in Path(file).parts or any(map(Path(file).is_relative_to, folders))


def _is_builtin_for_notebooks(name: str, value: object) -> bool:
    """IPython puts its own `open`, `exit` and `quit` among a notebook's globals."""
    wraps_it = getattr(value, "__wrapped__", None) is getattr(builtins, name)
    return wraps_it or type(value).__module__.startswith("IPython.")


def _remade(result_class: Any) -> str:
    if not hasattr(result_class, "_fields"):
        return "dict"
    name, fields, defaults = result_class.__name__, result_class._fields, list(result_class._field_defaults.values())
    return f"__import__('collections').namedtuple({name!r}, {fields}, defaults={defaults})"
