"""Training, evaluating and predicting."""

import csv
import io
import json

import pytest

from cubeyard.jobs.estimators import ALGORITHMS
from tests.jobs.conftest import customers, read_rows

TARGETS = ["churn", "tier", "spend"]
QUICK = {
    "random-forest": {"n_estimators": 10},
    "extra-trees": {"n_estimators": 10},
    "gradient-boosting": {"max_iter": 25, "min_samples_leaf": 3},
    "neural-network": {"hidden_layer_sizes": [8], "solver": "lbfgs", "max_iter": 40},
}


def training(jobs, target, algorithm="decision-tree", rows=None, **flags):
    """The program and its flags."""
    data = jobs.table(rows or customers(200, seed=1), "train.csv")
    usual = {"data": data, "target": target, "model_to": jobs.folder / "model", "parameters": QUICK.get(algorithm, {})}
    if rows is None:
        usual["ignore"] = [each for each in TARGETS if each != target]
    if algorithm == "xgboost":
        return "train-xgboost", usual | {"rounds": 30} | flags
    return "train-sklearn", usual | {"algorithm": algorithm} | flags


def train(jobs, *arguments, **flags):
    program, given = training(jobs, *arguments, **flags)
    jobs.run(program, **given)
    return json.loads((jobs.folder / "model/model.json").read_bytes())


def evaluation(jobs, rows):
    outputs = {f"{name}_to": jobs.folder / name for name in ("score", "metrics", "visualizations")}
    return {"model": jobs.folder / "model", "data": jobs.table(rows, "test.csv"), **outputs}


def evaluate(jobs, rows=None, **flags):
    """The score, the metrics by name, and the charts by title with their rows."""
    jobs.run("evaluate", **evaluation(jobs, rows or customers(80, seed=2)), **flags)
    metrics = json.loads((jobs.folder / "metrics").read_bytes())["metrics"]
    charts = json.loads((jobs.folder / "visualizations").read_bytes())["outputs"]
    return (
        float((jobs.folder / "score").read_text()),
        {metric["name"]: metric["numberValue"] for metric in metrics},
        {chart["title"]: chart | {"rows": list(csv.reader(io.StringIO(chart["source"])))} for chart in charts},
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_algorithm_learns_classes_and_amounts_from_categories_with_gaps(jobs, algorithm):
    assert train(jobs, "tier", algorithm)["task"] == "classification"
    assert evaluate(jobs)[0] > 0.8
    assert train(jobs, "spend", algorithm)["task"] == "regression"
    assert evaluate(jobs)[0] > 0.8


def test_codes_are_categories_and_row_names_are_left_out(jobs):
    kinds = {feature["name"]: feature["kind"] for feature in train(jobs, "churn")["features"]}
    assert kinds == {"zip": "category", "plan": "category", "age": "number"}
    assert "`customer_id` is left out" in jobs.log
    chosen = train(jobs, "churn", features=["customer_id", "age"], categorical=["age"])["features"]
    assert chosen == [{"name": "customer_id", "kind": "number"}, {"name": "age", "kind": "category"}]


def sign_rows(*pairs):
    return [["x", "y"], *pairs]


def test_two_classes_are_scored_for_the_positive_one(jobs):
    train(jobs, "y", rows=sign_rows([-1, "no"], [1, "yes"]))
    rows = sign_rows(*[[1, "yes"]] * 3, [-1, "yes"], *[[1, "no"]] * 2, *[[-1, "no"]] * 4, [1, ""])
    score, metrics, charts = evaluate(jobs, rows, metric="recall")
    assert score == 0.75
    assert (metrics["accuracy"], metrics["precision"]) == (0.7, 0.6)
    assert metrics["roc-auc"] == pytest.approx((3 / 4 + 4 / 6) / 2)
    counts = {(actual, predicted): int(count) for actual, predicted, count in charts["Confusion matrix"]["rows"]}
    assert counts == {("no", "no"): 4, ("no", "yes"): 2, ("yes", "no"): 1, ("yes", "yes"): 3}
    points = [[float(cell) for cell in row] for row in charts["ROC curve: yes"]["rows"]]
    assert points == [[0, 0, 1], [0.333333, 0.75, 1], [1, 1, 0]]
    assert charts["Scores by class"]["rows"][1] == ["yes", "0.600", "0.750", "0.667", "4"]
    assert "**7 of 10**" in charts["Summary"]["source"]
    assert evaluate(jobs, rows, metric="precision", positive_class="no")[0] == 0.8


def test_several_classes_get_a_curve_each_and_keep_their_numeric_order(jobs):
    train(jobs, "tier", "linear")
    _, metrics, charts = evaluate(jobs)
    assert charts["Confusion matrix"]["labels"] == ["2", "9", "10"]
    curves = charts["ROC curves: each class against the rest"]
    assert [column["name"] for column in curves["schema"]] == ["fpr", "tpr", "thresholds", "series"]
    assert list(dict.fromkeys(row[3] for row in curves["rows"])) == ["2", "9", "10"]
    assert metrics["roc-auc"] > 0.9  # so each class met its own column of probabilities


def test_a_test_set_may_lack_a_class_or_bring_a_new_one(jobs):
    train(jobs, "y", rows=sign_rows([-1, "0.0"], [1, "1.0"]))
    _, metrics, charts = evaluate(jobs, sign_rows([1, "1"], [1, "1"]))
    assert (metrics["accuracy"], "roc-auc" in metrics) == (1, False)
    assert [chart["type"] for chart in charts.values()] == ["confusion_matrix", "table", "markdown"]
    score, _, charts = evaluate(jobs, sign_rows([1, "1"], [1, "[a](b), `c`"]))
    assert score == 0.5
    assert ["[a](b), `c`", "1", "1"] in charts["Confusion matrix"]["rows"]
    assert "take `` [a](b), `c` `` for ` 1 `" in charts["Summary"]["source"]


def test_a_regressor_is_scored_by_its_errors(jobs):
    train(jobs, "y", rows=sign_rows([-1, 10], [1, 20]), task="regression")
    score, metrics, charts = evaluate(jobs, sign_rows([-1, 11], [1, 13]))
    assert metrics == {"r2": -24, "rmse": 5, "mae": 4}
    assert score == -24
    assert charts["Largest errors"]["rows"] == [["3", "13", "20", "7"], ["2", "11", "10", "-1"]]
    evaluate(jobs, sign_rows([-1, "10.000001"]), metric="mae")
    assert (jobs.folder / "score").read_text().startswith("0.00000")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (
            {"target": "Churn"},
            "no target column `Churn` (did you mean `churn`?); its columns are `customer_id`, `zip`,",
        ),
        ({"target": "customer_id", "task": "classification"}, "200 different values in 200 rows"),
        ({"task": "regression"}, "in column `churn` on line 2 is not a number: correct it, or set Task"),
        ({"features": ["churn"]}, "`churn` is the target"),
        ({"features": [["age"]]}, "`features` must be a JSON list of strings"),
        ({"parameters": {"maxdepth": 2}}, "has no parameter `maxdepth`; did you mean `max_depth`?"),
        ({"parameters": {"max_depth": "deep"}}, "Training failed: The 'max_depth' parameter"),
        (
            {"algorithm": "nearest-neighbors", "parameters": {"n_neighbors": 999}},
            "Training failed: Expected n_neighbors",
        ),
        ({"algorithm": "xgboost", "parameters": {"subsample": 7}}, "Training failed: value 7 for Parameter subsample"),
        ({"rows": [["x", "churn"], [1, "a"], [2, "a"]]}, "`churn` is `a` in every row"),
        ({"rows": [["x", "churn"]]}, "a header but no rows"),
        ({"rows": [["x", "churn"], ["7 kg", 0], *([n, n % 2] for n in range(30))]}, "`7 kg` in column `x` on line 2"),
    ],
)
def test_training_fails_with_one_sentence(jobs, flags, cause):
    program, given = training(jobs, **{"target": "churn"} | flags)
    assert cause in jobs.refusal(program, **given)


def test_evaluating_fails_with_one_sentence(jobs):
    train(jobs, "y", rows=sign_rows([-1, "no"], [1, "yes"]))

    def refusal(rows=(["x", "y"], [1, "yes"]), **flags):
        return jobs.refusal("evaluate", **evaluation(jobs, rows) | flags)

    assert "no feature column `x`; its columns are `z`, `y`." in refusal([["z", "y"], [1, "yes"]])
    assert "classes are `Y`, but the model knows `no`, `yes`" in refusal(sign_rows([1, "Y"]))
    assert "have no `r2`: set Score to one of `accuracy`" in refusal(metric="r2")
    assert "no class `1`; its classes are `no`, `yes`." in refusal(positive_class="1")
    assert "is not a trained model" in refusal(model=jobs.folder / "train.csv")
    (jobs.folder / "model/model.joblib").write_bytes(b"")
    assert "The model cannot be loaded" in refusal()


def test_predictions_follow_unchanged_cells_whatever_the_chunk_size(jobs):
    train(jobs, "churn", "xgboost")
    lines = [
        "age;note;plan;zip",
        '70,50;"=1;\n2";basic;00123',
        "20,0;1e3;basic;00999",
        "20;3544790567247868102;专业版;",
    ]
    flags = {"model": jobs.folder / "model", "data": jobs.file("\r\n".join(lines).encode("utf-16"))}
    results = []
    for size in (1, 1000):
        jobs.run("batch-predict", **flags, chunk_rows=size, probabilities="true", predictions_to=jobs.folder / "out")
        results.append(read_rows(jobs.folder / "out", ";"))
    header, *rows = results[0]
    assert results[0] == results[1]
    assert header == ["age", "note", "plan", "zip", "prediction", "prediction_no", "prediction_yes"]
    assert [row[:5] for row in rows] == [
        ["70,50", "=1;\n2", "basic", "00123", "yes"],
        ["20,0", "1e3", "basic", "00999", "no"],
        ["20", "3544790567247868102", "专业版", "", "yes"],
    ]
    assert all(row[6].startswith("0,") for row in rows)
    taken = jobs.refusal("batch-predict", **flags, column="note", predictions_to=jobs.folder / "out")
    assert "already has a column `note`" in taken
