"""A pipeline whose model is a real ONNX file, and which has tasks before and after the one that makes it."""

from cubeyard import dsl
from tests.serving.samples import linear_onnx


@dsl.task
def prepare(rows: int, table: dsl.OutputPath) -> None:
    table.write_text("1\n" * rows)


@dsl.task
def fit(table: dsl.InputPath, start: str, rate: float, model: dsl.OutputPath) -> None:
    model.mkdir(exist_ok=True)
    with open(start, "rb") as source:
        (model / "model.onnx").write_bytes(source.read())
    (model / "notes.txt").write_text(f"{len(table.read_text().split())} rows at {rate}")
    dsl.log_metric("loss", rate * 2)


@dsl.task
def score(model: dsl.InputPath) -> None:
    dsl.log_metric("accuracy", 0.75)


@dsl.pipeline
def training(start: str, rate: float = 0.25) -> None:
    score(fit(prepare(3).outputs["table"], start, rate).outputs["model"])


def train(client, folder, rate=0.25):
    start = client.files.upload(linear_onnx(folder / "start.onnx"), overwrite=True)
    return client.run(training, {"start": start, "rate": rate}).wait(progress=False, timeout=300)
