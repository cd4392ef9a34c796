"""What is served of a scikit-learn or XGBoost model is what the model itself predicts."""

import pickle

import joblib
import numpy as np
import pytest
import xgboost
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from cubeyard.jobs.main import main as run_job
from cubeyard.jobs.model import Model
from cubeyard.serving.formats.inspecting import inspect
from cubeyard.serving.protocols.values import DTYPES
from cubeyard.serving.runtimes.interface import InputError
from cubeyard.serving.server.loading import load_model
from cubeyard.serving.server.options import Options
from tests.serving.samples import infer_body, iris_classifier
from tests.serving.server.served import Served

IRIS = load_iris()
X, Y = IRIS.data, IRIS.target
WITH_GAPS = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
TREES = {"n_estimators": 5, "n_jobs": 1}


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):  # OpenMP's threads spin while other tests hold the cores
        yield


def serving(path):
    return Served(path, "--threads", 1)


def outputs_of(answer):
    assert answer.status_code == 200, answer.text
    return {each["name"]: np.reshape(each["data"], each["shape"]).tolist() for each in answer.json()["outputs"]}


def test_a_classifier_gives_its_labels_and_probabilities(tmp_path):
    model = joblib.load(path := iris_classifier(tmp_path / "model.joblib"))
    with serving(path) as served:
        outputs = outputs_of(served.infer(infer_body(X.tolist(), "input", "FP64")))
        whole = outputs_of(served.infer(infer_body([[6, 3, 5, 2]], "input", "INT32")))
        missing = served.predict({"instances": [[1, 2, 3, "NaN"]]})
    assert outputs["predict"] == model.predict(X).tolist()
    np.testing.assert_allclose(outputs["predict_proba"], model.predict_proba(X), rtol=1e-9)
    assert whole["predict"] == model.predict([[6, 3, 5, 2]]).tolist()
    assert missing.status_code == 400
    assert "contains NaN" in missing.json()["error"]


def test_a_pipeline_with_words_and_numbers_takes_an_input_for_each_column(tmp_path):
    table = np.array([["basic", 20], ["专业版", 30], ["basic", 60], ["专业版", 70]], object)
    columns = make_column_transformer((OneHotEncoder(), [0]), (StandardScaler(), [1]))
    model = make_pipeline(columns, Ridge()).fit(table, [1, 5, 2, 9])
    (path := tmp_path / "model.pkl").write_bytes(pickle.dumps(model))
    with serving(path) as served:
        answer = served.predict({"instances": [{"x0": plan, "x1": age} for plan, age in table]})
        unknown = served.predict({"instances": [{"x0": "gold", "x1": 1}]})
    np.testing.assert_allclose(answer.json()["predictions"], model.predict(table), rtol=1e-9)
    assert unknown.status_code == 400
    assert "gold" in unknown.json()["error"]


def test_the_folder_of_a_training_template_takes_the_tables_columns(tmp_path):
    rows = [("basic" if number % 3 else "pro", 18 + number) for number in range(60)]
    lines = [f"{plan},{age},{'yes' if plan == 'pro' or age > 60 else 'no'}" for plan, age in rows]
    (table := tmp_path / "table.csv").write_text("\n".join(["plan,age,churn", *lines]))
    assert (
        run_job(["train-xgboost", f"--data={table}", "--target=churn", f"--model-to={tmp_path}/model", "--rounds=5"])
        == 0
    )
    model = Model.load(tmp_path / "model")
    with serving(tmp_path / "model") as served:
        answer = served.predict({"instances": [{"plan": plan, "age": age} for plan, age in rows]}).json()["predictions"]
    chances = model.estimate(np.array(rows, object))
    np.testing.assert_allclose([row["probabilities"] for row in answer], chances, rtol=1e-9)
    assert [row["prediction"] for row in answer] == [model.classes[index] for index in chances.argmax(axis=1)]


def test_an_xgboost_classifier_answers_as_its_class_does(tmp_path):
    model = xgboost.XGBClassifier(**TREES).fit(WITH_GAPS, Y)
    model.save_model(path := tmp_path / "model.json")
    with serving(path) as served:
        rows = [["NaN" if np.isnan(value) else value for value in row] for row in WITH_GAPS.tolist()]
        outputs = outputs_of(served.infer(infer_body(rows, "input", "FP64")))
        assert served.http.get("/v2/models/m").json()["platform"] == "xgboost"
    assert outputs == {
        "predict": model.predict(WITH_GAPS).tolist(),
        "predict_proba": model.predict_proba(WITH_GAPS).tolist(),
    }


def test_a_booster_answers_as_it_does_itself(tmp_path):
    settings = {"objective": "multi:softprob", "num_class": 3, "nthread": 1}
    booster = xgboost.train(settings, xgboost.DMatrix(X, Y, feature_names=list("abcd")), 5)
    booster.save_model(path := tmp_path / "model.ubj")
    with serving(path) as served:
        answer = served.predict({"instances": X.tolist()})
    assert answer.json()["predictions"] == booster.predict(xgboost.DMatrix(X, feature_names=list("abcd"))).tolist()


# The kinds below differ only in their runtime, so they are spared a process each.


def loaded(path):
    return load_model(path, inspect(path), Options(path, threads=1))


def check_outputs(path, model, rows, methods):
    served = loaded(path)
    assert [spec["name"] for spec in served.signature["outputs"]] == methods
    assert served.can_batch
    outputs = served.predict({"input": rows}, methods)
    for spec in served.signature["outputs"]:
        output = outputs[spec["name"]]
        assert (output.dtype, output.shape) == (DTYPES[spec["datatype"]], (len(rows), *spec["shape"][1:]))
        np.testing.assert_allclose(output, getattr(model, spec["name"])(rows), rtol=1e-9)


@pytest.mark.parametrize(
    ("model", "target", "methods"),
    [
        (Ridge(), np.column_stack([Y, -Y]), ["predict"]),
        (RandomForestClassifier(5), Y == 1, ["predict", "predict_proba"]),
        (RandomForestClassifier(5), np.column_stack([Y, Y == 1]), ["predict"]),
        (KMeans(3, n_init=1), None, ["predict"]),
        (PCA(2), None, ["transform"]),
        (xgboost.XGBClassifier(**TREES), Y, ["predict", "predict_proba"]),
    ],
    ids=["two targets", "true or false", "two labels", "clusters", "transformer", "pickled xgboost"],
)
def test_other_kinds_of_estimator(tmp_path, model, target, methods):
    joblib.dump(model.fit(X, target), path := tmp_path / "model.joblib", compress=3)
    check_outputs(path, model, X, methods)


def test_a_text_classifier_takes_documents(tmp_path):
    texts = ["good film", "bad film", "très good", "bad bad"]
    model = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(texts, [1, 0, 1, 0])
    joblib.dump(model, path := tmp_path / "model.joblib")
    served = loaded(path)
    outputs = served.predict({"input": np.array([text.encode() for text in texts], object)}, ["predict_proba"])
    np.testing.assert_allclose(outputs["predict_proba"], model.predict_proba(texts))
    with pytest.raises(InputError, match="takes text in UTF-8"):
        served.predict({"input": np.array([b"\xff"], object)}, ["predict"])


def test_xgboost_uses_only_the_trees_before_its_early_stop(tmp_path):
    model = xgboost.XGBRegressor(n_estimators=20, n_jobs=1, early_stopping_rounds=3)
    model.fit(X, Y, eval_set=[(X, -Y)], verbose=False).save_model(path := tmp_path / "model.ubj")
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    check_outputs(path, model, X, ["predict"])


def test_xgboost_ranks_as_its_class_does(tmp_path):
    model = xgboost.XGBRanker(n_estimators=20, n_jobs=1, early_stopping_rounds=3)
    groups = np.zeros(len(X), int)
    model.fit(X, Y, qid=groups, eval_set=[(X, 2 - Y)], eval_qid=[groups], verbose=False)
    model.save_model(path := tmp_path / "model.ubj")
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    check_outputs(path, model, X, ["predict"])


@pytest.mark.parametrize(
    "wrap",
    [
        CalibratedClassifierCV,
        OneVsRestClassifier,
        lambda fitted: CalibratedClassifierCV(FrozenEstimator(fitted)),
        lambda fitted: VotingClassifier([("only", fitted)], voting="soft"),
        lambda fitted: TransformedTargetRegressor(make_pipeline(fitted[0], Ridge())),
        lambda _: HistGradientBoostingClassifier(categorical_features=[1], max_iter=5),
    ],
    ids=["calibrated", "one-vs-rest", "frozen", "voting", "transformed-target", "boosting"],
)
def test_words_are_taken_also_where_their_encoder_lies_inside_another_estimator(tmp_path, wrap):
    plans = np.array(["basic", "pro", "gold"], object)[Y]
    table = np.column_stack([X[:, 0], plans])
    columns = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), [1]), (StandardScaler(), [0]))
    model = wrap(make_pipeline(columns, LogisticRegression()).fit(table, Y)).fit(table, Y)
    joblib.dump(model, path := tmp_path / "model.joblib")
    served = loaded(path)
    assert {each["name"]: each["datatype"] for each in served.signature["inputs"]} == {"x0": "FP64", "x1": "BYTES"}
    inputs = {"x0": X[:, 0], "x1": np.array([plan.encode() for plan in plans], object)}
    np.testing.assert_allclose(served.predict(inputs, ["predict"])["predict"], model.predict(table), rtol=1e-9)
