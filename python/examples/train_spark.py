"""Query a file with Spark, and train an MLlib model on it."""

import os
import sys

from pyspark.ml.classification import LogisticRegression
from pyspark.sql import SparkSession

import featline.spark

os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", False).getOrCreate()
featline.spark.register(spark)

frame = spark.read.format("featline").load("samples/flowers.svm")
print("rows of class 2:", frame.where("label = 2").count())
model = LogisticRegression(maxIter=10).fit(featline.spark.to_vectors(frame).cache())
print("accuracy:", model.summary.accuracy)
spark.stop()
