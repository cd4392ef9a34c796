from typing import Annotated, Literal

from pydantic import Field

from myapp.rest import View

VisualizationType = Literal["confusion_matrix", "roc", "table", "markdown", "web-app", "tensorboard"]


class ConfusionMatrix(View):
    type: Literal["confusion_matrix"] = "confusion_matrix"
    labels: list[str]
    counts: list[list[float]]
    """A row for each true label, and in it a count for each predicted one."""


class RocPoint(View):
    fpr: float
    tpr: float
    threshold: str | None
    """As it was written, since it may be `inf`."""


class RocCurve(View):
    name: str | None
    """The value of the column `series`, if there is one."""
    points: list[RocPoint]
    """From left to right, and thinned if there are many."""
    auc: float
    """The area under all the points, between (0, 0) and (1, 1)."""


class RocChart(View):
    type: Literal["roc"] = "roc"
    curves: list[RocCurve]


class ResultTable(View):
    type: Literal["table"] = "table"
    header: list[str]
    rows: list[list[str]]
    total_rows: int
    """More than `rows` holds, if the table was cut."""


class ResultMarkdown(View):
    type: Literal["markdown"] = "markdown"
    text: str


class ResultPage(View):
    """HTML, which only its own route serves."""

    type: Literal["web-app"] = "web-app"


class TensorboardFolder(View):
    type: Literal["tensorboard"] = "tensorboard"
    folder: str


class VisualizationProblem(View):
    type: Literal["problem"] = "problem"
    declared_type: str | None
    cause: str


Content = (
    ConfusionMatrix | RocChart | ResultTable | ResultMarkdown | ResultPage | TensorboardFolder | VisualizationProblem
)


class Visualization(View):
    index: int
    """Its place in the file's `outputs`."""
    title: str | None
    content: Annotated[Content, Field(discriminator="type")]


class TaskVisualizations(View):
    node_id: str
    task: str
    attempt: int
    visualizations: list[Visualization]
    problem: str | None
    """A fault of the file as a whole."""
