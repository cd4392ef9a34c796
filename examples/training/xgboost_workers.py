"""Boosts one classifier of digits. Each worker has only some of the ten, so only together do they learn all.

cubeyard run examples/training/xgboost_workers.py -p workers=3
"""

from cubeyard import dsl

SCRIPT = """
import json
import os
from pathlib import Path

import xgboost
from sklearn.datasets import load_digits
from xgboost import collective

images, digits = load_digits(return_X_y=True)
held_out = slice(1500, None)

with collective.CommunicatorContext(**json.loads(os.environ["CUBEYARD_XGBOOST"])):
    rank, size = collective.get_rank(), collective.get_world_size()
    own = (digits[:1500] % size == rank).nonzero()[0]
    print(f"Worker {rank} has {len(own)} images of the digits {sorted(set(digits[own].tolist()))}")
    settings = {"objective": "multi:softmax", "num_class": 10, "max_depth": 3, "nthread": 1}
    model = xgboost.train(settings, xgboost.DMatrix(images[own], label=digits[own]), num_boost_round=10)

if rank == 0:
    accuracy = (model.predict(xgboost.DMatrix(images[held_out])) == digits[held_out]).mean()
    Path(os.environ["CUBEYARD_OUTPUT"]).write_bytes(model.save_raw("json"))
    Path(os.environ["CUBEYARD_VALUE"]).write_text(json.dumps({"workers": size, "accuracy": accuracy}))
"""
xgboost = dsl.job_template("xgboost")


@dsl.pipeline
def xgboost_workers(workers: int = 2, image: str = "cubeyard/runtime:0.1"):
    return xgboost(workers=workers, script=SCRIPT, image=image).outputs["value"]
