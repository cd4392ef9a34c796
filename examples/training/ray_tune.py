"""An ordinary Ray Tune script, which looks for the best step size of a gradient descent. Its trials become a study.

cubeyard run examples/training/ray_tune.py
"""

from cubeyard import dsl

SCRIPT = """
import json
import os
import tempfile
from pathlib import Path

from ray import tune
from ray.tune.schedulers import ASHAScheduler


def descend(config):
    x = 10.0
    for _ in range(8):
        x -= config["rate"] * 2 * (x - 3)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "x").write_text(str(x))
            metrics = {"loss": (x - 3) ** 2, "member": f"worker-{os.environ['CUBEYARD_ROLE_INDEX']}"}
            tune.report(metrics, checkpoint=tune.Checkpoint.from_directory(folder))


results = tune.Tuner(
    descend,
    param_space={"rate": tune.grid_search([0.4, 0.2, 0.1, 1.1])},
    tune_config=tune.TuneConfig(metric="loss", mode="min", scheduler=ASHAScheduler(max_t=8, grace_period=2)),
    run_config=tune.RunConfig(verbose=0),
).fit()

best = results.get_best_result()
with best.checkpoint.as_directory() as folder:
    found = {"rate": best.config["rate"], "x": float(Path(folder, "x").read_text())}
found["members"] = sorted({result.metrics["member"] for result in results})
Path(os.environ["CUBEYARD_VALUE"]).write_text(json.dumps(found))
"""
ray_tune = dsl.job_template("ray-tune")


@dsl.pipeline
def tune_step_size(workers: int = 2):
    return ray_tune(workers=workers, script=SCRIPT, packages=["ray[tune]"]).outputs["value"]
