"""Saves the models of test_tensorflow.py into a folder. It runs on the Python that has TensorFlow."""

import pickle
import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

FOLDER = Path(sys.argv[1])


def keep(name, inputs, outputs):
    (FOLDER / f"{name}.case").write_bytes(pickle.dumps([inputs, {k: np.asarray(v) for k, v in outputs.items()}]))


rows = np.random.default_rng(0).normal(size=(6, 4)).astype(np.float32)
network = keras.Sequential([keras.Input((4,), name="features"), keras.layers.Dropout(0.5), keras.layers.Dense(3)])
network.export(FOLDER / "keras")
network.save(FOLDER / "model.keras")
keep("keras", {"features": rows}, {"output_0": network(rows)})

module = tf.Module()
keys = tf.lookup.KeyValueTensorInitializer(["tea", "茶"], tf.constant([1, 2**53 + 1], tf.int64))
module.table, module.prices = tf.lookup.StaticHashTable(keys, -1), tf.Variable([1.5, 2.5])


@tf.function(input_signature=[tf.TensorSpec([None], tf.string, "word"), tf.TensorSpec([None], tf.int32, "size")])
def look_up(word, size):
    return {"id": module.table.lookup(word), "echo": word + b"\x00", "price": tf.gather(module.prices, size)}


tf.saved_model.save(module, FOLDER / "texts", signatures={"serving_default": look_up, "other": look_up})
asked = {"word": np.array([b"tea", "茶".encode(), b"\xff"], object), "size": np.array([0, 1, 1], np.int32)}
keep("texts", asked, look_up(**asked))

with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    x = tf.compat.v1.placeholder(tf.float32, [None, 4])
    y = x * tf.Variable(3.0)
    session.run(tf.compat.v1.global_variables_initializer())
    tf.compat.v1.saved_model.simple_save(session, str(FOLDER / "old" / "7"), {"raw/x 1": x}, {"y": y})
    keep("old", {"raw/x 1": rows}, {"y": session.run(y, {x: rows})})
