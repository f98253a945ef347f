import gzip
import os
import sys

import pytest

import featline

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def spark():
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", False)
    session = builder.config("spark.sql.shuffle.partitions", 2).getOrCreate()
    featline.spark.register(session)
    yield session
    session.stop()


def read_frame(spark, path, **options):
    return spark.read.format("featline").options(**options).load(path)


def test_partitions_contain_each_row_once(spark, write_file, tmp_path, generate_rows):
    lines = generate_rows(900).splitlines(keepends=True)
    paths = [
        write_file(b"".join(lines[:800]), "9"),
        write_file(gzip.compress(b"".join(lines[800:])), "10"),
    ]
    for source in (tmp_path.as_uri(), paths):
        frame = read_frame(spark, source, partition_bytes=8000)
        assert frame.rdd.getNumPartitions() > 3
        assert [row.label for row in frame.select("label").collect()] == list(range(900))


def test_events_are_not_split_and_have_distinct_ids(spark, write_file, generate_events):
    frame = read_frame(spark, write_file(generate_events(200)), partition_bytes=2000)
    assert [row["count"] for row in frame.groupBy("event").count().collect()] == [3] * 200


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (b"1 qid:%d %d:2\n" % (2**64 - 1, 2**64 - 2), {}, {"qid": -1, "indices": [-2]}),
        (b"1 4294967295:5:1\n", {}, {"fields": [2**32 - 1]}),
        (b"4294967294 |a x\n", {"label": "multiclass"}, {"label": 2**32 - 2, "names": ["x"]}),
        (b"1 1 2 7 8\n", {"format": "multislot", "schema": "y:label,a:u64"}, {"indices": [7, 8]}),
        (b"1 |a x |b y\n", {"interactions": '["ab", "aa"]'}, {"values": [1, 1, 1, 1]}),
    ],
)
def test_unsigned_columns_become_signed(spark, write_file, text, options, expected):
    row = read_frame(spark, write_file(text), **options).first()
    assert {name: row[name] for name in expected} == expected


@pytest.mark.parametrize("name", ["a.vw", "a.cache", "a.parquet"])
def test_vectors_are_the_rows_of_the_matrix(spark, write_file, tmp_path, name):
    text = b"1 |a z x x:2 |b y\n-1 |\n1 |b y:0.5\n"
    featline.convert(text, tmp_path / name, bits=8)
    frame = featline.spark.to_vectors(read_frame(spark, str(tmp_path / name), bits=8))
    dense = [row.features.toArray().tolist() for row in frame.collect()]
    assert dense == featline.load(text, bits=8).X.toarray().tolist()


def get_vectors(frame):
    vectors = [row.features for row in featline.spark.to_vectors(frame).collect()]
    return [(vector.size, vector.indices.tolist(), vector.values.tolist()) for vector in vectors]


def get_matrix_rows(path, **options):
    X = featline.load(path, **options).X
    return [(X.shape[1], row.indices.tolist(), row.data.tolist()) for row in X]


SCHEMA = "label double, indices array<long>, values array<double>"


@pytest.mark.parametrize(
    ("text", "options"),
    [(b"1 |a x:0.1 x:0.2 y\n", {}), (b"1 3:1 1:0\n", {"n_features": 9})],
)
def test_schema_does_not_change_the_vectors(spark, write_file, text, options):
    path = write_file(text)
    frame = spark.read.format("featline").schema(SCHEMA).options(**options).load(path)
    assert get_vectors(frame.where("label > 0").drop("label")) == get_matrix_rows(path, **options)


def test_vectors_need_columns_of_known_origin(spark, write_file):
    reader = spark.read.format("featline").schema(SCHEMA).option("format", "multislot")
    frame = reader.option("schema", "y:label,a:f32,b:u64").load(write_file(b"1 1 1 0.5 1 0\n"))
    with pytest.raises(featline.OptionError, match="ids within slots"):
        featline.spark.to_vectors(frame)
    with pytest.raises(featline.OptionError, match="no featline metadata"):
        featline.spark.to_vectors(frame.selectExpr("reverse(indices) AS indices", "values"), 9)
    with pytest.raises(featline.OptionError, match="width must be between 1 and 2"):
        featline.spark.to_vectors(read_frame(spark, write_file(b"1 1:1\n")), n_features=0)


@pytest.mark.parametrize("options", [{}, {"keep_zeros": True}, {"duplicates": "last"}])
def test_vectors_have_the_zeros_that_load_keeps(spark, write_file, options):
    path = write_file(b"1 |a x:0 y:2 y:0 z:1 z:-1\n1 |a x:0\n")
    assert get_vectors(read_frame(spark, path, **options)) == get_matrix_rows(path, **options)


@pytest.mark.parametrize("empty_name", [None, "0.svm.gz", "0.parquet"])
def test_tables_of_different_partitions_must_agree(spark, tmp_path, empty_name):
    if empty_name is not None:
        featline.convert(b"", tmp_path / empty_name)
    for seed in (1, 2):
        featline.convert(b"1 |a x\n", tmp_path / f"{seed}.parquet", hash_seed=seed)
    with pytest.raises(Exception, match=r"2\.parquet.*mixed-formats"):
        read_frame(spark, str(tmp_path), partition_bytes=4000).count()
    featline.convert(b"2 |a x\n", tmp_path / "2.parquet", hash_seed=1, force=True)
    frame = read_frame(spark, str(tmp_path), partition_bytes=4000)
    assert [row.label for row in frame.collect()] == [1, 2]


def test_every_partition_has_the_label_type_of_the_driver(spark, write_file, tmp_path):
    for index, text in enumerate([b"1 1:1\n", b"2,3,4 1:1\n", b"5 1:1\n"]):
        write_file(text, f"{index}.svm")
    frame = read_frame(spark, str(tmp_path), partition_bytes=10)
    assert [row.label for row in frame.collect()] == [[1], [2, 3, 4], [5]]


def test_file_uri_is_read_as_spark_does(spark, write_file, tmp_path):
    write_file(b"1 1:1\n", "sp ace/t=00%3A00/a.svm")
    assert read_frame(spark, f"file://{tmp_path}/sp ace/t=00%3A00/*.svm").count() == 1


def test_options_without_effect_are_rejected(spark, write_file):
    path = write_file(b"1 1:1 # note\n")
    with pytest.raises(Exception, match=r"`origins`.*\[bad-option\]"):
        read_frame(spark, path, origins=True)
    with pytest.raises(Exception, match="`shard` does not apply"):
        read_frame(spark, path, shard="0/2")
    with pytest.raises(Exception, match=r"`build_vocabulary`.*\[bad-option\]"):
        read_frame(spark, path, build_vocabulary=True)
    with pytest.raises(Exception, match="`comments` has no effect"):
        spark.read.format("featline").schema(SCHEMA).option("comments", True).load(path).count()
    assert read_frame(spark, path, comments=True, origins=False).first().comment == "note"


def test_schema_selects_columns(spark, write_file):
    reader = spark.read.format("featline").schema("values array<double>, label double")
    assert [tuple(row) for row in reader.load(write_file(b"3 1:0.5\n")).collect()] == [([0.5], 3)]


def test_errors_and_warnings_reach_the_driver(spark, write_file, generate_rows):
    path = write_file(generate_rows(300) + b"1 1:x\n")
    with pytest.raises(Exception, match=r"data\.svm:301:3"):
        read_frame(spark, path, partition_bytes=4000).count()
    with pytest.warns(featline.DataWarning, match=r"\b1 row.*\[bad-value\]"):
        assert read_frame(spark, path, on_error="skip").count() == 300
    with pytest.raises(Exception, match="did you mean `on_error`"):
        read_frame(spark, path, on_eror="skip")
    with pytest.raises(Exception, match="duplicate index"):
        featline.spark.to_vectors(read_frame(spark, write_file(b"1 1:1 1:2\n")), 5).collect()


def test_files_that_share_a_qid_are_an_error_across_partitions(spark, write_file, tmp_path):
    for name in ["fold1", "fold2"]:
        write_file(b"1 qid:1 1:1\n0 qid:1 1:2\n", name)
    with pytest.raises(Exception, match="shared-qid"):
        read_frame(spark, str(tmp_path), partition_bytes=24).collect()
    renumbered = read_frame(spark, str(tmp_path), partition_bytes=24, renumber_qids=True)
    assert [row.qid for row in renumbered.collect()] == [1, 1, 2, 2]


def test_side_files_number_their_queries_across_partitions(spark, write_file, tmp_path):
    for name in ["a", "b", "c"]:
        write_file(b"1 1:1\n0 1:2\n1 1:3\n", name)
        write_file(b"2\n1\n", f"{name}.query")
    frame = read_frame(spark, str(tmp_path), partition_bytes=10)
    assert [row.qid for row in frame.collect()] == [0, 0, 1, 2, 2, 3, 4, 4, 5]
    assert read_frame(spark, str(tmp_path), side_files=False).first().qid is None
