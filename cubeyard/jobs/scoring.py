"""What a model's answers on a test set come to: metrics and charts."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

from cubeyard.jobs import charts
from cubeyard.jobs.charts import Chart, literal
from cubeyard.jobs.errors import JobError, listed, quoted
from cubeyard.jobs.features import category
from cubeyard.jobs.model import Model
from cubeyard.tables.numerals import read_number

_MOST_CURVES = 12
_MOST_MATRIX_CLASSES = 50
_WORST_ROWS = 10


class Scores(NamedTuple):
    metrics: dict[str, float]
    charts: list[Chart]


def score_classifier(model: Model, answers: Sequence[str], chances: NDArray[np.float64], positive_class: str) -> Scores:
    if set(answers).isdisjoint(model.classes):
        raise JobError(
            f"The test set's classes are {listed(sorted(set(answers)))}, but the model knows {listed(model.classes)}: "
            "check that both tables spell them alike."
        )
    if unseen := sorted(set(answers) - set(model.classes)):
        print(f"The model never saw {listed(unseen)}, so those rows count as mistakes.")
    labels = sorted([*model.classes, *unseen], key=_in_order)
    numbers = {label: number for number, label in enumerate(labels)}
    actual = np.array([numbers[answer] for answer in answers])
    by_label = np.zeros((len(actual), len(labels)))
    by_label[:, [numbers[name] for name in model.classes]] = chances
    predicted = np.array([numbers[name] for name in model.classes])[chances.argmax(axis=1)]
    every = list(range(len(labels)))
    precision, recall, f1, rows = metrics.precision_recall_fscore_support(
        actual, predicted, labels=every, zero_division=0
    )
    positive = _positive(model, positive_class)
    about = [numbers[positive]] if positive is not None else np.union1d(actual, predicted).tolist()
    # A curve needs rows both inside and outside its class.
    curves = {labels[each]: (actual == each, by_label[:, each]) for each in about if 0 < rows[each] < len(actual)}
    areas = {name: float(metrics.roc_auc_score(*curve)) for name, curve in curves.items()}
    values = {"accuracy": float((actual == predicted).mean())}
    values |= {
        name: float(each[about].mean()) for name, each in (("precision", precision), ("recall", recall), ("f1", f1))
    }
    if areas:
        values["roc-auc"] = float(np.mean(list(areas.values())))
    values["log-loss"] = float(metrics.log_loss(actual, by_label, labels=every))

    commonest = [labels[each] for each in np.argsort(-rows, kind="stable")]
    drawn = [name for name in commonest if name in curves][:_MOST_CURVES]
    shown = [_confusion_matrix(labels, commonest, actual, predicted)]
    if drawn:
        title = f"ROC curve: {positive}" if positive is not None else "ROC curves: each class against the rest"
        shown.append(charts.roc(title, {name: curve for name, curve in curves.items() if name in drawn}))
    per_class = [
        (name, *(f"{each[at]:.3f}" for each in (precision, recall, f1)), rows[at]) for name, at in numbers.items()
    ]
    shown.append(charts.table("Scores by class", ["Class", "Precision", "Recall", "F1", "Rows"], per_class))
    mistakes = Counter((labels[a], labels[p]) for a, p in zip(actual, predicted, strict=True) if a != p)
    shown.append(charts.markdown("Summary", _classifier_summary(model, answers, mistakes, positive)))
    return Scores(values, shown)


def _in_order(label: str) -> tuple[bool, float, str]:
    number = read_number(label, "point")
    return number is None, number or 0, label


def _positive(model: Model, wanted: str) -> str | None:
    if wanted and category(wanted) not in model.classes:
        raise JobError(f"The model has no class {quoted(wanted)}; its classes are {listed(model.classes)}.")
    if len(model.classes) > 2:
        if wanted:
            print("Positive class is not used, as there are more than two classes.")
        return None
    return category(wanted) or max(model.classes, key=_in_order)


def _confusion_matrix(
    labels: list[str], commonest: Sequence[str], actual: NDArray[np.int64], predicted: NDArray[np.int64]
) -> Chart:
    kept = sorted(map(labels.index, commonest[:_MOST_MATRIX_CLASSES]))
    chart = charts.confusion_matrix(
        [labels[each] for each in kept], metrics.confusion_matrix(actual, predicted, labels=kept)
    )
    return chart if len(kept) == len(labels) else chart | {"title": f"Confusion matrix: {len(kept)} commonest classes"}


def _classifier_summary(
    model: Model, answers: Sequence[str], mistakes: Counter[tuple[str, str]], positive: str | None
) -> str:
    total, right = len(answers), len(answers) - mistakes.total()
    [(commonest, count)] = Counter(answers).most_common(1)
    lines = [
        f"The {model.algorithm} model got {literal(model.target)} right in **{right:,} of {total:,}** test rows "
        f"({right / total:.1%}).\n",
        f"- Always answering {literal(commonest)} would get {count / total:.1%}.",
    ]
    for (actual, predicted), times in mistakes.most_common(1):
        lines.append(f"- Its commonest mistake is to take {literal(actual)} for {literal(predicted)} ({times:,}×).")
    scope = "are averaged over the classes" if positive is None else f"are those of {literal(positive)}"
    return "\n".join([*lines, f"- Precision, recall, F1 and ROC AUC {scope}."])


def score_regressor(
    model: Model, lines: Sequence[int], actual: NDArray[np.float64], predicted: NDArray[np.float64]
) -> Scores:
    errors = predicted - actual
    sizes = np.abs(errors)
    values = {"r2": float(metrics.r2_score(actual, predicted))} if np.ptp(actual) > 0 else {}
    values |= {"rmse": float(np.sqrt(np.mean(errors**2))), "mae": float(sizes.mean())}
    summary = (
        f"The {model.algorithm} model's estimate of {literal(model.target)} is off by **{_short(values['mae'])}** on "
        f"average, over {len(actual):,} test rows.\n\n"
        f"- Always answering the median would be off by {_short(np.abs(actual - np.median(actual)).mean())}.\n"
        f"- Half of the errors are within {_short(np.median(sizes))}, and nine in ten within "
        f"{_short(np.quantile(sizes, 0.9))}.\n"
        f"- On average it answers {_short(abs(errors.mean()))} too {'high' if errors.mean() > 0 else 'low'}."
    )
    fifths = [
        (
            f"{_short(actual[part].min())} to {_short(actual[part].max())}",
            len(part),
            *(_short(each[part].mean()) for each in (actual, predicted, sizes)),
        )
        for part in np.array_split(np.argsort(actual, kind="stable"), min(5, len(actual)))
    ]
    worst = [
        (lines[at], *(_short(each[at]) for each in (actual, predicted, errors)))
        for at in np.argsort(-sizes, kind="stable")[:_WORST_ROWS]
    ]
    return Scores(
        values,
        [
            charts.markdown("Summary", summary),
            charts.table("Errors by target", ["Target", "Rows", "Mean actual", "Mean predicted", "MAE"], fifths),
            charts.table("Largest errors", ["Line", "Actual", "Predicted", "Error"], worst),
        ],
    )


def _short(value: float | np.floating) -> str:
    return f"{value:.0f}" if 1000 <= abs(float(value)) < 1e15 else f"{value:.4g}"
