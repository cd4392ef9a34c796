"""Fits a line with MultiWorkerMirroredStrategy. No worker has the data to find both slopes alone.

cubeyard run examples/training/tensorflow_workers.py
"""

from cubeyard import dsl

SCRIPT = """
import json
import os
from pathlib import Path

import tensorflow as tf

strategy = tf.distribute.MultiWorkerMirroredStrategy()
index = strategy.cluster_resolver.task_id
inputs = tf.random.stateless_normal([128, 2], seed=[index, 0]) * tf.one_hot(index % 2, 2)
targets = tf.linalg.matvec(inputs, [3.0, -2.0])
with strategy.scope():
    slopes = tf.Variable([0.0, 0.0], aggregation=tf.VariableAggregation.MEAN)


def descend():
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean((tf.linalg.matvec(inputs, slopes) - targets) ** 2)
    slopes.assign_sub(0.3 * tape.gradient(loss, slopes))
    return loss


step = tf.function(lambda: strategy.reduce("MEAN", strategy.run(descend), axis=None))
for number in range(40):
    print(f"::metrics:: step={number} loss={float(step())}")
print(f"Worker {index} ends with the slopes {slopes.numpy()}")
Path(os.environ["CUBEYARD_VALUE"]).write_text(json.dumps(slopes.numpy().tolist()))
"""
tensorflow = dsl.job_template("tensorflow")


@dsl.pipeline
def tensorflow_workers(workers: int = 2):
    return tensorflow(workers=workers, script=SCRIPT).outputs["value"]
