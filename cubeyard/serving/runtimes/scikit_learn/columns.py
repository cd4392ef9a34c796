"""Works out from a fitted estimator what it takes: a matrix of numbers, texts, or a table with some of each."""

from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import BaseEnsemble
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline

from cubeyard.serving.signatures import ANY_SIZE, TensorSpec

INPUT = "input"
# Where a search, a transformed target, a tuned threshold and histogram boosting keep what reads their input.
_WRAPPED = ("best_estimator_", "regressor_", "estimator_", "_preprocessor")


def inputs_of(estimator: Any) -> list[TensorSpec]:
    if _takes_documents(estimator):
        return [TensorSpec(name=INPUT, datatype="BYTES", shape=[ANY_SIZE])]
    width = int(getattr(estimator, "n_features_in_", ANY_SIZE))
    if not (texts := _text_columns(estimator)):
        return [TensorSpec(name=INPUT, datatype="FP64", shape=[ANY_SIZE, width])]
    names = getattr(estimator, "feature_names_in_", [f"x{index}" for index in range(width)])
    return [
        TensorSpec(name=str(name), datatype="BYTES" if index in texts else "FP64", shape=[ANY_SIZE])
        for index, name in enumerate(names)
    ]


def _readers(estimator: Any) -> list[Any]:
    """The parts that get the input as it comes. An imputer is looked past, since it leaves the columns in place."""
    parts = _parts(estimator)
    return [reader for part in parts for reader in _readers(part)] if parts else [estimator]


def _parts(estimator: Any) -> list[Any]:
    if isinstance(estimator, Pipeline):
        steps = [step for _, step in estimator.steps if step not in (None, "passthrough")]
        return [step for step in steps if not _only_imputes(step)][:1] or steps[:1]
    if type(estimator).__name__ == "FrozenEstimator":  # which older versions lack
        return [estimator.estimator]
    if isinstance(estimator, FeatureUnion):
        return [each for _, each in estimator.transformer_list]
    if hasattr(estimator, "calibrated_classifiers_"):
        return [each.estimator for each in estimator.calibrated_classifiers_]
    if isinstance(estimator, BaseEnsemble):  # a forest takes only numbers, and a bagging's members see other columns
        return []
    if isinstance(members := getattr(estimator, "estimators_", None), list):
        return members
    return [part for name in _WRAPPED if (part := getattr(estimator, name, None)) is not None][:1]


def _only_imputes(step: Any) -> bool:
    return all(isinstance(reader, SimpleImputer) for reader in _readers(step))


def _takes_documents(estimator: Any) -> bool:
    return any(isinstance(reader, CountVectorizer | HashingVectorizer) for reader in _readers(estimator))


def _text_columns(estimator: Any) -> set[int]:
    """By position."""
    return {index for reader in _readers(estimator) for index in _read_as_text(reader)}


def _read_as_text(reader: Any) -> set[int]:
    if not isinstance(reader, ColumnTransformer):
        categories = getattr(reader, "categories_", ())
        return {index for index, known in enumerate(categories) if any(isinstance(each, str) for each in known)}
    texts: set[int] = set()
    for _, transformer, chosen in reader.transformers_:
        positions = _positions(reader, chosen)
        texts.update(positions if _takes_documents(transformer) else (positions[i] for i in _text_columns(transformer)))
    return texts


def _positions(transformer: Any, chosen: Any) -> list[int]:
    """A ColumnTransformer is given names, positions or a mask, one or several, or a slice of either."""
    names = list(getattr(transformer, "feature_names_in_", ()))
    everything = np.arange(transformer.n_features_in_)
    if isinstance(chosen, slice):
        start = names.index(chosen.start) if isinstance(chosen.start, str) else chosen.start
        stop = names.index(chosen.stop) + 1 if isinstance(chosen.stop, str) else chosen.stop
        return [*map(int, everything[start : stop : chosen.step])]
    picked = [names.index(each) if isinstance(each, str) else each for each in np.atleast_1d(chosen).tolist()]
    return [*map(int, everything[picked])]
