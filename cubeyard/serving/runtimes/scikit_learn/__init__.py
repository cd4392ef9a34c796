"""Pickled estimators, and the folders that the training templates write."""

import warnings
from pathlib import Path

import joblib
from threadpoolctl import threadpool_limits

from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.devices import do_without_gpu, in_one_line
from cubeyard.serving.runtimes.interface import LoadOptions, Predictor
from cubeyard.serving.runtimes.scikit_learn.estimators import Estimator


def load(path: Path, options: LoadOptions) -> Predictor:
    if options.device == "gpu":
        do_without_gpu(options, "scikit-learn uses none")
    model = _load_folder(path) if path.is_dir() else _load_pickle(path, options)
    if options.threads:
        threadpool_limits(options.threads)  # of the libraries that loading has brought in
    return model


def _load_folder(path: Path) -> Predictor:
    from cubeyard.serving.runtimes.scikit_learn.trained import Trained  # a pickle needs none of the templates' code

    return Trained(path)


def _load_pickle(path: Path, options: LoadOptions) -> Predictor:
    try:
        loaded = joblib.load(path)
    except ModuleNotFoundError:
        raise
    except Exception as error:
        raise ModelError(
            f"{path.name} cannot be unpickled ({type(error).__name__}: {in_one_line(error)}). It is damaged, or needs "
            "the code or the version of scikit-learn that it was saved with."
        ) from None
    if type(loaded).__module__ == "xgboost.core":
        from cubeyard.serving.runtimes.xgboost import Trees

        return Trees(loaded, options)
    warnings.filterwarnings("ignore", "X does not have valid feature names")
    return Estimator(loaded, options.signature)
