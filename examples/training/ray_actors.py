"""Fits a line with Ray. One actor in each worker holds a part of the data, and the head averages their gradients.

cubeyard run examples/training/ray_actors.py -p workers=3
"""

from cubeyard import dsl

SCRIPT = """
import json
import os
import random
from pathlib import Path

import ray


@ray.remote(num_cpus=1)
class Shard:
    def __init__(self, seed):
        draws = random.Random(seed)
        self.points = [(x := draws.uniform(-1, 1), 3 * x - 2 + draws.gauss(0, 0.05)) for _ in range(500)]

    def gradient(self, slope, offset):
        errors = [(x, slope * x + offset - y) for x, y in self.points]
        return sum(x * error for x, error in errors) / len(errors), sum(error for _, error in errors) / len(errors)

    def member(self):
        return f"{os.environ['CUBEYARD_ROLE']}-{os.environ['CUBEYARD_ROLE_INDEX']}"


ray.init()
resources = ray.cluster_resources()
shards = [Shard.remote(seed) for seed in range(int(resources["CPU"]))]
slope = offset = 0.0
for _ in range(50):
    for by_slope, by_offset in ray.get([shard.gradient.remote(slope, offset) for shard in shards]):
        slope, offset = slope - by_slope / len(shards), offset - by_offset / len(shards)

members = ray.get([shard.member.remote() for shard in shards])
Path(os.environ["CUBEYARD_VALUE"]).write_text(json.dumps({"line": [slope, offset], "members": members}))
"""
ray = dsl.job_template("ray")


@dsl.pipeline
def ray_actors(workers: int = 2):
    return ray(workers=workers, script=SCRIPT, packages=["ray"]).outputs["value"]
