"""The algorithms, and the preparation of columns that comes before each."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from importlib import import_module
from typing import NamedTuple

from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from cubeyard.jobs.errors import JobError, first_line, listed, quoted
from cubeyard.jobs.features import Feature

_MOST_CATEGORIES = 100


class Algorithm(NamedTuple):
    module: str
    classifier: str
    regressor: str
    defaults: Mapping[str, object] = {}
    takes_gaps: bool = False
    """Trees that learn where missing values belong need no filling and no scaling."""


ALGORITHMS = {
    "random-forest": Algorithm("sklearn.ensemble", "RandomForestClassifier", "RandomForestRegressor", takes_gaps=True),
    "gradient-boosting": Algorithm(
        "sklearn.ensemble", "HistGradientBoostingClassifier", "HistGradientBoostingRegressor", takes_gaps=True
    ),
    "linear": Algorithm("sklearn.linear_model", "LogisticRegression", "Ridge", {"max_iter": 1000}),
    "decision-tree": Algorithm("sklearn.tree", "DecisionTreeClassifier", "DecisionTreeRegressor", takes_gaps=True),
    "extra-trees": Algorithm("sklearn.ensemble", "ExtraTreesClassifier", "ExtraTreesRegressor", takes_gaps=True),
    "nearest-neighbors": Algorithm("sklearn.neighbors", "KNeighborsClassifier", "KNeighborsRegressor"),
    "neural-network": Algorithm("sklearn.neural_network", "MLPClassifier", "MLPRegressor", {"max_iter": 500}),
    "xgboost": Algorithm("xgboost", "XGBClassifier", "XGBRegressor", takes_gaps=True),
}


def build_pipeline(
    name: str, features: Sequence[Feature], parameters: Mapping[str, object], seed: int, *, classify: bool
) -> Pipeline:
    algorithm = ALGORITHMS[name]
    estimator = _estimator(algorithm, classify)
    known = estimator.get_params()
    estimator.set_params(**algorithm.defaults, **({"random_state": seed} if "random_state" in known else {}))
    # XGBoost has more parameters than its class lists, such as the aliases `eta` and `lambda`, and warns of the rest.
    if name != "xgboost" and (unknown := next((key for key in parameters if key not in known), None)) is not None:
        close = get_close_matches(unknown, known, n=1)
        advice = f"did you mean {quoted(close[0])}?" if close else f"it has {listed(sorted(known))}."
        raise JobError(f"{type(estimator).__name__} has no parameter {quoted(unknown)}; {advice}")
    estimator.set_params(**parameters)
    if name == "neural-network" and not classify:  # it barely moves towards targets in the thousands
        estimator = TransformedTargetRegressor(estimator, transformer=StandardScaler())
    return Pipeline([("columns", _preparation(features, algorithm)), ("estimator", estimator)])


def _estimator(algorithm: Algorithm, classify: bool) -> BaseEstimator:
    try:
        module = import_module(algorithm.module)
    except (ImportError, ValueError) as error:  # XGBoost raises a ValueError when it cannot load OpenMP
        raise JobError(
            f"{algorithm.module} cannot be loaded ({first_line(error)}); on macOS, run `brew install libomp`."
        ) from None
    return getattr(module, algorithm.classifier if classify else algorithm.regressor)()


def _preparation(features: Sequence[Feature], algorithm: Algorithm) -> ColumnTransformer:
    numbers = [index for index, feature in enumerate(features) if feature.kind == "number"]
    categories = [index for index, feature in enumerate(features) if feature.kind == "category"]
    filled = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    encoder = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=_MOST_CATEGORIES, sparse_output=False)
    return ColumnTransformer(
        [("numbers", "passthrough" if algorithm.takes_gaps else filled, numbers), ("categories", encoder, categories)]
    )
