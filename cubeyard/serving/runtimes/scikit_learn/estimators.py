"""Anything with scikit-learn's methods. Each method that it has is an output of that name."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError

from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.devices import in_one_line
from cubeyard.serving.runtimes.interface import InputError, Tensors
from cubeyard.serving.runtimes.probing import NUMPY_NAMES, keeps_rows_apart, try_out
from cubeyard.serving.runtimes.scikit_learn.columns import inputs_of
from cubeyard.serving.signatures import ANY_SIZE, Datatype, Signature, TensorSpec

_USUAL_METHODS = ("predict", "predict_proba")
_METHODS = (*_USUAL_METHODS, "transform", "decision_function", "predict_log_proba", "score_samples")
_DATATYPES: dict[str, Datatype] = {"b": "BOOL", "i": "INT64", "u": "INT64", "f": "FP64"}


class Estimator:
    provider = "cpu"
    takes_any_number = True

    def __init__(self, estimator: Any, declared: Signature | None) -> None:
        self.platform = "xgboost" if type(estimator).__module__.startswith("xgboost") else "scikit-learn"
        self._estimator, self._frame = estimator, None
        methods = _methods_of(estimator, declared)
        self._inputs = declared["inputs"] if declared else inputs_of(estimator)
        if self._needs_names(methods[0]):
            self._frame = import_module("pandas").DataFrame

        def compute(inputs: Tensors) -> Tensors:
            return {method: self._call(method, self._table(inputs)) for method in methods}

        trial = try_out(compute, self._inputs)
        # An encoder may refuse made-up categories. Then the server's own comparison decides.
        self.can_batch = trial is None or keeps_rows_apart(compute, self._inputs, trial)
        outputs = [_seen(name, trial.outputs[name]) if trial else _guessed(name, estimator) for name in methods]
        self.signature = declared or Signature(inputs=self._inputs, outputs=outputs)
        self._types = {spec["name"]: NUMPY_NAMES[spec["datatype"]] for spec in self.signature["outputs"]}

    def predict(self, inputs: Tensors, outputs: Sequence[str]) -> Tensors:
        try:
            table = self._table(inputs)
            results = {method: self._call(method, table) for method in outputs}
        except ValueError as error:  # its word for whatever is wrong with the data
            raise InputError(f"The model refuses these inputs: {in_one_line(error, 300)}.") from None
        return {name: array.astype(self._types[name], copy=False) for name, array in results.items()}

    def _needs_names(self, method: str) -> bool:
        """Most that were fitted on a DataFrame do without one. Those that pick columns by name do not."""
        width = len(getattr(self._estimator, "feature_names_in_", ()))
        try:
            self._call(method, np.zeros((1, width or getattr(self._estimator, "n_features_in_", 1))))
        except NotFittedError:
            raise ModelError(f"The {type(self._estimator).__name__} was saved before it was fitted.") from None
        except Exception:
            return width > 0
        return False

    def _table(self, inputs: Tensors) -> Any:
        columns = {spec["name"]: decoded(spec["name"], inputs[spec["name"]]) for spec in self._inputs}
        only = next(iter(columns.values()))
        if len(columns) == 1 and (only.ndim > 1 or not hasattr(self._estimator, "n_features_in_")):
            return self._frame(only, columns=self._estimator.feature_names_in_) if self._frame else only
        check_lengths(columns)
        return self._frame(columns) if self._frame else np.column_stack([*columns.values()])

    def _call(self, method: str, table: Any) -> NDArray[Any]:
        result = getattr(self._estimator, method)(table)
        return np.asarray(result.toarray() if hasattr(result, "toarray") else result)


def decoded(name: str, array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind != "O":
        return array
    try:
        return np.array([each.decode() for each in array.flat], object).reshape(array.shape)
    except UnicodeDecodeError:
        raise InputError(f"The input {name!r} takes text in UTF-8, and holds other bytes.") from None


def check_lengths(columns: Tensors) -> None:
    first, rows = next((name, len(column)) for name, column in columns.items())
    for name, column in columns.items():
        if len(column) != rows:
            raise InputError(
                f"Each input needs a value for each row: {first!r} has {rows}, {name!r} has {len(column)}."
            )


def _methods_of(estimator: Any, declared: Signature | None) -> list[str]:
    offered, kind = [method for method in _METHODS if hasattr(estimator, method)], type(estimator).__name__
    if not offered:
        raise ModelError(f"The file holds a {kind}, which has no `predict`. Save the fitted estimator alone.")
    if declared is None:
        usual = [method for method in offered if method in _USUAL_METHODS] or offered[:1]
        # With several targets, predict_proba is a list of matrices, which is no tensor.
        return usual[:1] if isinstance(_classes(estimator), list) else usual
    methods = [spec["name"] for spec in declared["outputs"]]
    if not (declared["inputs"] and methods and set(methods) <= set(offered)):
        raise ModelError(f"The signature needs an input, and outputs named as the {kind}'s {', '.join(offered)}.")
    return methods


def _classes(estimator: Any) -> Any:
    return getattr(estimator, "classes_", None)


def _seen(method: str, output: NDArray[Any]) -> TensorSpec:
    return TensorSpec(name=method, datatype=_datatype(output), shape=[ANY_SIZE, *output.shape[1:]])


def _guessed(method: str, estimator: Any) -> TensorSpec:
    if (classes := _classes(estimator)) is None or method not in _USUAL_METHODS:
        return TensorSpec(name=method, datatype="FP64")
    if isinstance(classes, list):
        return TensorSpec(name=method, datatype=_datatype(classes[0]), shape=[ANY_SIZE, len(classes)])
    if method == "predict":
        return TensorSpec(name=method, datatype=_datatype(classes), shape=[ANY_SIZE])
    return TensorSpec(name=method, datatype="FP64", shape=[ANY_SIZE, len(classes)])


def _datatype(values: NDArray[Any]) -> Datatype:
    return _DATATYPES.get(values.dtype.kind, "BYTES")
