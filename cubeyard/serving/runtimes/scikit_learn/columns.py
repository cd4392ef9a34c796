"""Works out from a fitted estimator what it takes: a matrix of numbers, texts, or a table with some of each."""

from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline

from cubeyard.serving.signatures import ANY_SIZE, TensorSpec

INPUT = "input"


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


def _steps(estimator: Any) -> list[Any]:
    if isinstance(estimator, Pipeline):
        return [inner for _, step in estimator.steps if step not in (None, "passthrough") for inner in _steps(step)]
    return _steps(estimator.best_estimator_) if hasattr(estimator, "best_estimator_") else [estimator]


def _takes_documents(estimator: Any) -> bool:
    first = next(iter(_steps(estimator)), None)
    if isinstance(first, FeatureUnion):
        return any(_takes_documents(each) for _, each in first.transformer_list)
    return isinstance(first, CountVectorizer | HashingVectorizer)


def _text_columns(estimator: Any) -> set[int]:
    """By position. Only an imputer is looked past, since it leaves the columns where they are."""
    first = next((step for step in _steps(estimator) if not isinstance(step, SimpleImputer)), None)
    if not isinstance(first, ColumnTransformer):
        categories = getattr(first, "categories_", ())
        return {index for index, known in enumerate(categories) if any(isinstance(each, str) for each in known)}
    texts: set[int] = set()
    for _, transformer, chosen in first.transformers_:
        positions = _positions(first, chosen)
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
