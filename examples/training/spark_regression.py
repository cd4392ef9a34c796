"""Counts rows with Python in every executor, and fits a regression to as many with Spark ML.

cubeyard run examples/training/spark_regression.py -p executors=3
"""

from cubeyard import dsl

SCRIPT = """
import json
import operator
import os
from pathlib import Path

from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import LinearRegression
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
cores = int(spark.conf.get("spark.cores.max"))


def count(numbers):
    member = f"executor-{os.environ['CUBEYARD_ROLE_INDEX']}"
    print(f"{member} counts", flush=True)
    yield member, sum(1 for _ in numbers)


# The tasks of a barrier stage all run at once, so every executor gets a share.
shares = spark.sparkContext.range(100_000, numSlices=cores).barrier().mapPartitions(count)
counts = shares.reduceByKey(operator.add).collectAsMap()

rows = spark.range(100_000).selectExpr("rand(1) AS a", "rand(2) AS b")
rows = rows.selectExpr("*", "3 * a - 2 * b + randn(3) / 10 AS label")
rows = VectorAssembler(inputCols=["a", "b"], outputCol="features").transform(rows)
model = LinearRegression(regParam=1e-6).fit(rows)

Path(os.environ["CUBEYARD_VALUE"]).write_text(json.dumps({"slopes": list(model.coefficients), "counts": counts}))
spark.stop()
"""
spark = dsl.job_template("spark")


@dsl.pipeline
def spark_regression(executors: int = 2):
    return spark(executors=executors, script=SCRIPT, packages=["pyspark", "numpy"]).outputs["value"]
