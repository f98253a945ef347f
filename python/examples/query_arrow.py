"""Query a file with DuckDB and Polars, without loading it first."""

import duckdb
import polars as pl

import featline

clicks = featline.scan("samples/clicks.vw")
print(duckdb.sql("SELECT label, sum(weight) FROM clicks GROUP BY label ORDER BY label").fetchall())
print(pl.scan_arrow_c_stream(clicks).filter(pl.col("label") > 0).select("tag").collect().rows())
