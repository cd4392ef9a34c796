"""What a trial gets for `import nni`: NNI's calls for trial code, answered by the study.

It travels with the trial as `nni/__init__.py`, so it uses only the standard library of Python 3.8.
"""

from __future__ import annotations

import importlib
import json
import os
import pkgutil
import sys
import types
from collections.abc import Mapping
from typing import Any

__version__ = "3.0"
__path__ = pkgutil.extend_path(globals().get("__path__", []), __name__)  # the rest of NNI, where it is installed

with open(os.path.join(os.path.dirname(__file__), "study.json"), encoding="utf-8") as _file:
    _STUDY = json.load(_file)
_reporting = importlib.import_module(f"{__name__}._reporting")
_current: dict[str, Any] | None = None
_step = 0


def get_next_parameter() -> dict[str, Any]:
    global _current
    flat = json.loads(os.environ["CUBEYARD_TRIAL_PARAMETERS"])
    _current = _nested(_STUDY["space"], "", flat) if _STUDY["space"] else flat
    return _current


get_next_parameters = get_next_parameter


def get_current_parameter(tag: str | None = None) -> Any:
    return _current if _current is None or tag is None else _current[tag]


def get_experiment_id() -> str:
    return os.environ["NNI_EXP_ID"]


def get_trial_id() -> str:
    return os.environ["NNI_TRIAL_JOB_ID"]


def get_sequence_id() -> int:
    return int(os.environ["NNI_TRIAL_SEQ_ID"])


def overwrite_intermediate_seq(value: int) -> None:
    global _step
    _step = value


def report_intermediate_result(metric: Any) -> None:
    global _step
    _step += 1
    _reporting.log_metrics(_named(metric), step=_step)


def report_final_result(metric: Any) -> None:
    _reporting.log_metrics(_named(metric))


def merge_parameter(base_params: Any, override_params: Mapping[str, Any] | None) -> Any:
    """Writes into a dict or an object such as argparse's. Each name must be there already, with a like type."""
    is_dict = isinstance(base_params, dict)
    for name, value in (override_params or {}).items():
        if not (name in base_params if is_dict else hasattr(base_params, name)):
            raise ValueError(f"The study searches {name!r}, which is not among the program's parameters.")
        old = base_params[name] if is_dict else getattr(base_params, name)
        if old is not None and not isinstance(value, type(old)):
            if not (isinstance(old, float) and isinstance(value, int)):
                raise ValueError(
                    f"The program's {name!r} is of type {type(old).__name__}, but the study gives {value!r}."
                )
            value = float(value)
        if is_dict:
            base_params[name] = value
        else:
            setattr(base_params, name, value)
    return base_params


def trace(target: Any = None, **options: Any) -> Any:
    """NNI records arguments with it to send objects between processes, which a trial has no need of."""
    return trace if target is None else target


def enable_global_logging(enable: bool = True) -> None:
    """The trial's log has whatever it prints."""


def silence_stdout() -> None:
    """Nothing is printed here to begin with."""


def __getattr__(name: str) -> Any:
    raise AttributeError(f"nni.{name} is not available in a study's trial, which has NNI's calls for trial code only.")


def _nested(space: Mapping[str, Any], prefix: str, flat: Mapping[str, Any]) -> dict[str, Any]:
    """Of a nested choice, only the chosen option's parameters are given."""
    found = {}
    for name, entry in space.items():
        if prefix and name == "_name":
            found[name] = entry
            continue
        found[name] = chosen = flat[prefix + name]
        for option in entry["_value"] if isinstance(chosen, str) else ():
            if isinstance(option, dict) and "_name" in option and _text(option["_name"]) == chosen:
                found[name] = _nested(option, f"{prefix}{name}/{chosen}/", flat)
    return found


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _named(metric: Any) -> dict[str, float]:
    """The result that NNI calls `default` is the study's first objective, whatever that is called."""
    given = dict(metric) if isinstance(metric, Mapping) else {"default": metric}
    numbers = {}
    for name, value in given.items():
        try:
            numbers[str(name)] = float(value)
        except (TypeError, ValueError, RuntimeError):  # other entries may hold anything, even a tensor
            if name == "default":
                raise TypeError(f"A result must be a number, or a dict whose default is one, not {value!r}.") from None
    if "default" in numbers and _STUDY["objectives"][0] not in numbers:
        numbers[_STUDY["objectives"][0]] = numbers.pop("default")
    return numbers


class _Utils(types.ModuleType):
    """`nni.utils`. Its other names are those of the real module, which is loaded only if one is asked for."""

    merge_parameter = staticmethod(merge_parameter)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__") and self.__spec__ is None and len(__path__) > 1:
            importlib.reload(self)
            return getattr(self, name)
        raise AttributeError(f"nni.utils.{name} is not available in a study's trial.")


trial = sys.modules[f"{__name__}.trial"] = sys.modules[__name__]
utils = sys.modules[f"{__name__}.utils"] = _Utils(f"{__name__}.utils")
