"""Fits a line with ParameterServerStrategy. The workers and the server wait for requests until the chief is done.

cubeyard run examples/training/tensorflow_parameter_server.py
"""

from cubeyard import dsl

SCRIPT = """
import json
import os
from collections import Counter
from pathlib import Path

import tensorflow as tf

cluster = tf.distribute.cluster_resolver.TFConfigClusterResolver()
if cluster.task_type != "chief":
    tf.distribute.Server(cluster.cluster_spec(), cluster.task_type, cluster.task_id, protocol="grpc").join()

strategy = tf.distribute.ParameterServerStrategy(cluster)
with strategy.scope():
    slopes = tf.Variable([0.0, 0.0], aggregation=tf.VariableAggregation.SUM)


def descend():
    inputs = tf.random.normal([256, 2])
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean((tf.linalg.matvec(inputs, slopes) - tf.linalg.matvec(inputs, [3.0, -2.0])) ** 2)
    slopes.assign_sub(0.05 * tape.gradient(loss, slopes))
    return tf.distribute.coordinator.experimental_get_current_worker_index()


coordinator = tf.distribute.coordinator.ClusterCoordinator(strategy)
step = tf.function(lambda: strategy.run(descend))
workers = [coordinator.schedule(step) for _ in range(200)]
coordinator.join()
steps = Counter(int(worker) for worker in coordinator.fetch(workers))
found = {"slopes": slopes.numpy().tolist(), "kept_on": slopes.device, "steps": steps}
Path(os.environ["CUBEYARD_VALUE"]).write_text(json.dumps(found))
"""
tensorflow = dsl.job_template("tensorflow")


@dsl.pipeline
def tensorflow_parameter_server(workers: int = 2):
    return tensorflow(chiefs=1, workers=workers, parameter_servers=1, script=SCRIPT).outputs["value"]
