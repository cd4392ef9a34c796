"""XGBoost's own files, in JSON or UBJSON. The answers are those of the class that saved the file."""

import codecs
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xgboost
from numpy.typing import NDArray

from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.devices import do_without_gpu, in_one_line
from cubeyard.serving.runtimes.interface import InputError, LoadOptions, Predictor, Tensors
from cubeyard.serving.signatures import ANY_SIZE, Signature, TensorSpec

_WRAPPERS = {"classifier": "XGBClassifier", "regressor": "XGBRegressor"}
_SOURCE_LINE = re.compile(r"^\[[\d:]+\] \S+:\d+: ")


def load(path: Path, options: LoadOptions) -> Predictor:
    if options.device == "gpu":
        do_without_gpu(options, "this server runs XGBoost only on the CPU")
    # From a path, it would take the format from the file's ending.
    content = bytearray(path.read_bytes().removeprefix(codecs.BOM_UTF8).lstrip())
    try:
        booster = xgboost.Booster(model_file=content)
    except ValueError as error:
        raise ModelError(f"XGBoost cannot load {path.name}: {_complaint(error)}. Save the model again.") from None
    if wrapper := _WRAPPERS.get(json.loads(booster.attr("scikit_learn") or "{}").get("_estimator_type")):
        from cubeyard.serving.runtimes.scikit_learn.estimators import Estimator

        estimator = getattr(xgboost, wrapper)()
        estimator.load_model(content)
        return Estimator(estimator.set_params(n_jobs=options.threads), options.signature)
    if booster.attr("scikit_learn") and (best := booster.attr("best_iteration")) and not _is_linear(booster):
        booster = booster[: int(best) + 1]  # a ranker stops there, and a plain Booster does not
    return Trees(booster, options)


class Trees:
    platform, provider = "xgboost", "cpu"
    can_batch = takes_any_number = True

    def __init__(self, booster: xgboost.Booster, options: LoadOptions) -> None:
        self._booster, self._threads = booster, options.threads or 0
        booster.set_param({"device": "cpu", "nthread": self._threads})
        self._is_linear = _is_linear(booster)
        width = booster.num_features()
        sample = self._predict(np.zeros((2, width), np.float32))
        self.signature = Signature(
            inputs=[TensorSpec(name="input", datatype="FP32", shape=[ANY_SIZE, width])],
            outputs=[TensorSpec(name="predict", datatype="FP32", shape=[ANY_SIZE, *sample.shape[1:]])],
        )

    def predict(self, inputs: Tensors, outputs: Sequence[str]) -> Tensors:
        if not len(matrix := inputs["input"]):
            raise InputError("The model needs at least one row.")
        try:
            return {"predict": self._predict(matrix.astype(np.float32, copy=False))}
        except ValueError as error:
            raise InputError(f"The model refuses these inputs: {_complaint(error)}.") from None

    def _predict(self, matrix: NDArray[Any]) -> NDArray[Any]:
        if self._is_linear:  # which cannot predict in place
            return self._booster.predict(xgboost.DMatrix(matrix, nthread=self._threads), validate_features=False)
        return np.array(self._booster.inplace_predict(matrix, validate_features=False))


def _is_linear(booster: xgboost.Booster) -> bool:
    return bool(json.loads(booster.save_config())["learner"]["gradient_booster"]["name"] == "gblinear")


def _complaint(error: ValueError) -> str:
    return in_one_line(ValueError(_SOURCE_LINE.sub("", str(error).partition("Stack trace")[0])), 300)
