"""An exception during a read never looks like a short batch or the end of the data."""

import gzip
import io
import signal

import pyarrow as pa
import pytest
import xgboost

import featline
from featline._sources import SeekableSource
from featline.xgboost import DataIter

ROW = b"1 1:1\n"
OPTIONS = {"n_features": 2, "threads": 1, "block_bytes": 4096}


@pytest.fixture(autouse=True)
def default_sigint_handler():
    """A test process that was started in the background ignores SIGINT."""
    original_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, original_handler) is signal.default_int_handler


class FailingFile(io.BytesIO):
    """Once `error` is set, `read` raises it from `failure_offset` on."""

    def __init__(self, content, error=None, failure_offset=0):
        super().__init__(content)
        self.error, self.failure_offset = error, failure_offset

    def read(self, size):
        if self.error is not None and self.tell() >= self.failure_offset:
            raise self.error
        return super().read(size)

    read1 = read

    def as_seekable_source(self):
        return SeekableSource(lambda: self, None, 0, len(self.getvalue()))


def raise_at_end(error):
    """Return a `progress` callback that raises `error` after the last block."""

    def report(done_bytes, total_bytes, row_count):
        if done_bytes == total_bytes:
            raise error

    return report


def assert_iterator_failed(read_next):
    for _ in range(2):
        with pytest.raises((RuntimeError, pa.ArrowException), match="an earlier"):
            read_next()


def test_ctrl_c_yields_no_short_batch():
    def report(done_bytes, total_bytes, row_count):
        if row_count > 0:
            signal.raise_signal(signal.SIGINT)

    batches = featline.batches(ROW * 5, rows=10, progress=report, **OPTIONS)
    with pytest.raises(KeyboardInterrupt):
        next(batches)
    assert_iterator_failed(batches.__next__)


@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit])
def test_interrupt_within_read_yields_no_short_batch(error):
    source = FailingFile(ROW * 50_000, error, 200_000).as_seekable_source()
    batches = featline.batches(source, rows=50_000, **OPTIONS)
    with pytest.raises(error):
        next(batches)
    assert_iterator_failed(batches.__next__)


def test_interrupt_within_read_of_a_table_is_not_a_parse_error():
    table = io.BytesIO()
    featline.convert(ROW, table, to="parquet")
    with pytest.raises(KeyboardInterrupt):
        featline.load(FailingFile(table.getvalue(), KeyboardInterrupt, 1).as_seekable_source())


@pytest.mark.parametrize(
    "read",
    [
        lambda source, **options: list(featline.batches(source, rows=1000, **options)),
        lambda source, **options: list(map(lambda _: featline.load(source, **options), [0])),
        lambda source, **options: list(map(lambda _: featline.check(source, **options), [0])),
    ],
    ids=["batches", "load", "check"],
)
@pytest.mark.parametrize("origin", ["read", "compressed read", "progress"])
def test_stop_iteration_from_a_callback_is_an_error(read, origin):
    text, options = ROW * 50_000, dict(OPTIONS)
    if origin == "progress":
        source, options["progress"] = text, raise_at_end(StopIteration)
    else:
        content = text if origin == "read" else gzip.compress(text, 0)
        source = FailingFile(content, StopIteration, 200_000)
    with pytest.raises(RuntimeError, match="raised StopIteration") as captured:
        read(source, **options)
    assert isinstance(captured.value.__cause__, StopIteration)


def test_failed_scan_does_not_end_normally():
    scan = featline.scan(ROW * 5, progress=raise_at_end(StopIteration))
    reader = pa.RecordBatchReader.from_stream(scan)
    with pytest.raises(pa.ArrowException, match="raised StopIteration"):
        reader.read_all()
    assert_iterator_failed(reader.read_next_batch)


def test_data_iter_reports_stop_iteration():
    with pytest.raises(RuntimeError, match="raised StopIteration"):
        DataIter(ROW * 5, progress=raise_at_end(StopIteration))


@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit])
def test_interrupt_within_data_iter_reaches_the_caller_of_xgboost(error):
    failing_file = FailingFile(ROW * 50_000, None, 200_000)
    iterator = DataIter(failing_file.as_seekable_source(), 10_000, **OPTIONS)
    failing_file.error = error
    with pytest.raises(error):
        xgboost.QuantileDMatrix(iterator, nthread=1)
    failing_file.error = None
    assert xgboost.QuantileDMatrix(iterator, nthread=1).num_row() == 50_000


@pytest.mark.parametrize("callback", ["_next_wrapper", "_reset_wrapper"])
def test_ctrl_c_within_xgboost_reaches_the_caller(callback, monkeypatch):
    original_callback = getattr(xgboost.DataIter, callback)

    # This is where Python handles a signal that arrives while XGBoost's C code runs.
    def interrupt_on_entry(*arguments):
        signal.raise_signal(signal.SIGINT)
        return original_callback(*arguments)

    monkeypatch.setattr(xgboost.DataIter, callback, interrupt_on_entry)
    with pytest.raises(KeyboardInterrupt):
        xgboost.QuantileDMatrix(DataIter(ROW * 5, 2), nthread=1)


@pytest.mark.heavy
@pytest.mark.parametrize("worker_count", [0, 1])
def test_failed_torch_iterator_does_not_end_normally(worker_count):
    from torch.utils.data import DataLoader

    dataset = featline.torch.SparseDataset(ROW + b"1 1:x\n", n_features=2)
    iterator = iter(DataLoader(dataset, batch_size=None, num_workers=worker_count))
    with pytest.raises(featline.ParseError):
        list(iterator)
    assert_iterator_failed(iterator.__next__)
