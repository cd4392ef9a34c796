"""A dataset's way to a model, by real runs."""

from pathlib import Path

from cubeyard import dsl
from tests.serving.samples import linear_onnx

publish, register = map(dsl.job_template, ("publish-dataset", "register-model"))
VISITS = "customer,at,visits\n1,2025-01-01T00:00:00Z,3\n2,2025-01-01T00:00:00Z,5\n"
LABELS = "customer,at,left\n1,2025-02-01T00:00:00Z,true\n2,2025-02-01T00:00:00Z,false\n"


@dsl.task
def clean(given: dsl.InputPath, cleaned: dsl.OutputPath) -> None:
    cleaned.write_bytes(given.read_bytes())


@dsl.pipeline
def cleaning(raw: str, name: str):
    publish(data=clean(dsl.dataset(raw)).output, name=name)


@dsl.pipeline
def training(data: str, path: str, name: str):
    register(
        model=Path(f"{path}"), name=name, description=dsl.job_template("use-dataset")(dataset=data).outputs["version"]
    )


def run(client, pipeline, **parameters):
    return client.run(pipeline, parameters).wait(progress=False, timeout=300)


def done(client, route, body):
    answer = client.request("POST", f"projects/{client.project}/{route}", body=body)
    return client.operations.get(answer["id"]).wait(300)


def tell(client, folder):
    """raw@1 → run → visits@1 → the view activity, which with labels@1 → set@1 → run → churn@1. Gives the two runs."""
    for name, text in (("raw", VISITS), ("labels", LABELS)):
        (folder / f"{name}.csv").write_text(text)
        client.datasets.upload(name, folder / f"{name}.csv")
    cleaned = run(client, cleaning, raw="raw", name="visits")
    entity = {"name": "customer", "keys": [{"name": "customer", "type": "integer"}]}
    client.request("POST", f"projects/{client.project}/entities", body=entity)
    done(client, "feature-views", {"name": "activity", "entity": "customer", "dataset": "visits", "time_column": "at"})
    done(client, "training-sets", {"name": "set", "rows": "labels", "time_column": "at", "features": ["activity"]})
    path = client.files.upload(linear_onnx(folder / "model.onnx"))
    return cleaned, run(client, training, data="set", path=path, name="churn")
