"""Reads classes, boxes and spans from a model's outputs. docs/labelling.md lists what is understood."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from myapp.errors import InvalidInputError
from myapp.labelling.annotations import Mark, Task
from myapp.labelling.formats.shapes import Finding

Outputs = Mapping[str, list[Any]]
"""Each flat, since a request holds one item."""

_LABELS = ("labels", "label", "classes", "class", "prediction", "predict", "output_label", "detection_classes")
_SCORES = ("scores", "score", "probabilities", "predict_proba", "output_probability", "detection_scores", "logits")
_CORNERS = ("xmin", "ymin", "xmax", "ymax")


class UnknownAnswerError(InvalidInputError):
    """No item's answer would be understood."""


def outputs_of(answer: Any, *, is_plain: bool) -> Outputs:
    """A plain service answers with the outputs by name, or with a list of objects as Transformers' pipelines do."""
    try:
        if not is_plain:
            return {each["name"]: _flat(each["data"]) for each in answer["outputs"]}
        if isinstance(answer, dict):
            return {name: _flat(value) for name, value in answer.items()}
        rows = _flat(answer)
        return {
            "labels": [row.get("label", row.get("entity_group")) for row in rows],
            "scores": [row["score"] for row in rows if "score" in row],
            "boxes": _flat([_corners(row["box"]) for row in rows if "box" in row]),
            "spans": [row[end] for row in rows if "start" in row for end in ("start", "end")],
        }
    except (KeyError, TypeError, AttributeError):
        raise UnknownAnswerError("Its answer holds no outputs.") from None


@dataclass(frozen=True)
class AnswerReader:
    task: Task
    several: bool
    labels: Sequence[str]
    names: Mapping[str, str]
    threshold: float
    mark: Mark

    def findings(self, outputs: Outputs, size: tuple[int, int]) -> list[Finding]:
        """`size` is that of the image as the model saw it."""
        read = {"classes": self._classes, "boxes": self._boxes, "spans": self._spans}[self.task]
        try:
            return list(read(outputs, size))
        except (TypeError, ValueError, OverflowError):
            shown = ", ".join(f"{name} ({len(values):,} values)" for name, values in outputs.items()) or "none"
            raise UnknownAnswerError(f"Its outputs are not understood as {self.task}: {shown}.") from None

    def _classes(self, outputs: Outputs, _: object) -> Iterator[Finding]:
        named, scores = _among(outputs, _LABELS), _among(outputs, _SCORES)
        if named is None and scores is None:
            (only,) = outputs.values()
            is_named = len(only) == 1 and not isinstance(only[0], float)
            named, scores = (only, None) if is_named or any(isinstance(each, str) for each in only) else (None, only)
        if named and self.several and len(named) == len(self.labels) > 1 and set(named) <= {0, 1}:
            scores = scores if scores and len(scores) == len(named) else named  # one flag for each label
            named = None
        chances = self._chances(scores, are_logits=scores is outputs.get("logits")) if scores else None
        if named is None:
            if not chances or not (self.names or len(chances) == len(self.labels)):
                raise UnknownAnswerError(
                    f"It gives {len(chances or ())} scores, and there are {len(self.labels)} labels. "
                    "Say with `names` which label each position stands for."
                )
            pairs: list[tuple[Any, float | None]] = list(enumerate(chances))
        elif chances and len(named) == 1:
            pairs = [(named[0], max(chances))]
        else:
            pairs = list(zip(named, chances, strict=True)) if chances else [(each, None) for each in named]
        if not self.several and pairs:
            pairs = [max(pairs, key=lambda pair: pair[1] or 0)]
        for label, score in pairs:
            yield from self._kept(label, score)

    def _chances(self, scores: list[Any], *, are_logits: bool) -> list[float]:
        values = [_finite(each) for each in scores]
        if are_logits or not all(-1e-6 <= each <= 1 + 1e-6 for each in values):
            if self.several or len(values) == 1:
                values = [0.5 + math.tanh(each / 2) / 2 for each in values]
            else:
                powers = [math.exp(each - top) for top in [max(values)] for each in values]
                values = [each / total for total in [sum(powers)] for each in powers]
        return values

    def _boxes(self, outputs: Outputs, size: tuple[int, int]) -> Iterator[Finding]:
        rows: list[tuple[Any, ...]]
        if "detection_boxes" in outputs:  # TensorFlow's: top, left, bottom and right, as fractions
            rows = [([x1, y1, x2, y2], *rest) for (y1, x1, y2, x2), *rest in _rows(outputs, "detection_boxes", 4)]
            size = (1, 1)
        elif "boxes" in outputs:
            rows = _rows(outputs, "boxes", 4)
        else:
            (only,) = outputs.values()
            rows = [(row[:4], row[5], row[4]) for row in _groups(only, 6)]
            if not all(0 <= score <= 1 and float(label).is_integer() for _, label, score in rows):
                raise ValueError  # raw predictions, before non-maximum suppression
        for corners, label, score in rows:
            x1, y1, x2, y2 = (_finite(value) / side for value, side in zip(corners, size * 2, strict=True))
            if x2 > x1 and y2 > y1:  # the others fill an output of fixed length
                yield from self._kept(label, score, box=[x1, y1, x2 - x1, y2 - y1])

    def _spans(self, outputs: Outputs, _: object) -> Iterator[Finding]:
        if "spans" not in outputs:
            raise ValueError
        for ends, label, score in _rows(outputs, "spans", 2):
            if (span := [int(each) for each in ends])[0] != span[1]:
                yield from self._kept(label, score, span=span)

    def _kept(
        self, label: object, score: float | None, box: list[float] | None = None, span: list[int] | None = None
    ) -> Iterator[Finding]:
        mark = self.mark.copy()
        if score is not None:
            if _finite(score) < self.threshold:
                return
            mark["score"] = round(float(score), 4)
        yield Finding("", self._name_of(label), mark, box, is_relative=True, span=span)

    def _name_of(self, label: object) -> str:
        """A number is a position among the labels, unless `names` is given or labels are themselves numbers."""
        if not isinstance(label, str | int | float):
            raise TypeError
        given = label if isinstance(label, str) else str(int(label))
        if given in self.names:
            return self.names[given]
        is_position = not (isinstance(label, str) or self.names or any(map(str.isdecimal, self.labels)))
        return self.labels[int(label)] if is_position and 0 <= int(label) < len(self.labels) else given


def _rows(outputs: Outputs, name: str, width: int) -> list[tuple[Any, ...]]:
    shapes = _groups(outputs[name], width)
    labels, scores = _among(outputs, _LABELS), _among(outputs, _SCORES)
    return list(
        zip(shapes, [0] * len(shapes) if labels is None else labels, scores or [None] * len(shapes), strict=True)
    )


def _groups(values: list[Any], width: int) -> list[tuple[Any, ...]]:
    return list(zip(*[iter(values)] * width, strict=True))


def _among(outputs: Outputs, names: Sequence[str]) -> list[Any] | None:
    return next((outputs[name] for name in names if name in outputs), None)


def _flat(value: Any) -> list[Any]:
    return [inner for each in value for inner in _flat(each)] if isinstance(value, list) else [value]


def _corners(box: Any) -> Any:
    return [box[name] for name in _CORNERS] if isinstance(box, dict) else box


def _finite(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError
    return number
