"""From a table to a service that looks features up by key.

With `cubeyard up` running: `python examples/data/features_to_service.py`.
"""

import csv
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from cubeyard import Client, dsl

training_set = dsl.job_template("training-set")
materialize = dsl.job_template("materialize-features")
train = dsl.job_template("train-sklearn")
register = dsl.job_template("register-model")
deploy = dsl.job_template("deploy-model")


@dsl.pipeline
def features_to_service(name: str = "churn"):
    rows = training_set(name="churn-training", rows="churn-labels", time_column="asked_at", features=["activity"])
    data = dsl.dataset(rows.outputs["version"])
    model = train(data=data, target="outcome", features=["visits", "spent"], algorithm="linear").output
    version = register(model=model, name=name).outputs["version"]
    deploy(model=version, settings={"features": ["activity"]}).after(materialize(view="activity"))


def made_up_tables() -> dict[str, list[dict]]:
    """Who hardly visited leaves. Since then all have changed their habits, which training must not see."""
    chance, today = random.Random(1), datetime.now(UTC).date()
    earlier, asked_at, lately = (today - timedelta(days=days) for days in (40, 30, 1))
    activity, labels = [], []
    for number in range(1, 101):
        customer, was_idle = f"{number:05}", number % 2 == 1
        labels.append({"customer_id": customer, "asked_at": asked_at, "outcome": "leaves" if was_idle else "stays"})
        for day, is_idle in ((earlier, was_idle), (lately, not was_idle)):
            visits = chance.randint(0, 3) if is_idle else chance.randint(8, 20)
            spent = round(visits * chance.uniform(5, 15), 2)
            activity.append({"customer_id": customer, "day": day, "visits": visits, "spent": spent})
    return {"activity": activity, "churn-labels": labels}


def upload(client: Client, name: str, rows: list[dict]) -> None:
    with TemporaryDirectory() as folder:
        with (file := Path(folder, f"{name}.csv")).open("w", newline="") as stream:
            writer = csv.DictWriter(stream, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        client.datasets.upload(name, file)


def main(client: Client) -> None:
    for name, rows in made_up_tables().items():
        upload(client, name, rows)
    if not any(each.name == "customer" for each in client.features.entities()):
        client.features.create_entity("customer", {"customer_id": "text"})
    client.features.create_view(
        "activity", entity="customer", dataset="activity", time_column="day", ttl=timedelta(days=30), replace=True
    )
    client.run(features_to_service).wait()

    customers = ["00001", "00002"]
    answer = client.services.get("churn").predict({"customer_id": customers})
    for customer, outcome in zip(customers, answer["prediction"], strict=True):
        print(customer, outcome)


if __name__ == "__main__":
    main(Client())
