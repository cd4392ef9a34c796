"""The public data sets that come with scikit-learn, written as tables."""

import csv
from pathlib import Path

from cubeyard.jobs.errors import JobError, listed, quoted

_UCI = "UCI Machine Learning Repository"
_CREDITS = {
    "breast-cancer": f"Breast Cancer Wisconsin (Diagnostic), by W. Wolberg, W. Street and O. Mangasarian; {_UCI}",
    "iris": "Iris, by R. A. Fisher",
    "wine": f"Wine, by M. Forina and others; {_UCI}",
    "digits": f"Optical Recognition of Handwritten Digits, by E. Alpaydin and C. Kaynak; {_UCI}",
    "diabetes": "Diabetes, from Least Angle Regression by B. Efron, T. Hastie, I. Johnstone and R. Tibshirani",
}


def write_sample(name: str, destination: Path) -> None:
    if name not in _CREDITS:
        raise JobError(f"There is no sample data set {quoted(name)}; choose one of {listed(list(_CREDITS))}.")
    from sklearn import datasets

    load = getattr(datasets, f"load_{name.replace('-', '_')}")
    sample = load(scaled=False) if name == "diabetes" else load()
    answers = sample.target_names[sample.target] if "target_names" in sample else map(_cell, sample.target)
    with destination.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*sample.feature_names, "target"])
        writer.writerows([*map(_cell, row), answer] for row, answer in zip(sample.data, answers, strict=True))
    print(f"Data: {_CREDITS[name]}.")
    print(f"Wrote {len(sample.data):,} rows of {len(sample.feature_names)} features and the column `target`.")


def _cell(value: float) -> str:
    return f"{value:.12g}"
