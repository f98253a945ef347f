import gzip
import sys

import pytest

import featline

pytestmark = pytest.mark.heavy


def read_batches(dataset, worker_count=0, **loader_options):
    from torch.utils.data import DataLoader

    return list(DataLoader(dataset, batch_size=None, num_workers=worker_count, **loader_options))


def collect_labels(batches):
    return [int(label) for batch in batches for label in batch.y]


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr("featline._partition._CHUNK_BYTES", 5000)


@pytest.mark.parametrize("even_batches", [False, True])
@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize(("worker_count", "is_compressed"), [(0, False), (2, False), (2, True)])
def test_every_row_is_read_once_and_no_query_is_split(
    even_batches, shuffle, worker_count, is_compressed, write_file, generate_rows
):
    text = generate_rows(1001, query_size=7)
    path, expected = (
        write_file(gzip.compress(text) if is_compressed else text),
        featline.load(text, threads=2),
    )
    options = {
        "even_batches": even_batches,
        "shuffle": shuffle,
        "buffer_rows": 100,
        "block_bytes": 2000,
    }
    ranks = [
        read_batches(
            featline.torch.SparseDataset(path, 32, rank=rank, world_size=3, **options), worker_count
        )
        for rank in range(3)
    ]
    batches = [batch for rank in ranks for batch in rank]
    assert sorted(collect_labels(batches)) == list(range(1001))
    for batch in batches:
        assert set(batch.groups.tolist()) == {7} and len(batch) <= 35
        assert (batch.X.to_dense().numpy() == expected.X[collect_labels([batch])].toarray()).all()
    assert not even_batches or [len(rank) for rank in ranks] == [11] * 3


def test_spawned_workers_read_every_row(write_file, generate_rows):
    dataset = featline.torch.SparseDataset(write_file(generate_rows(500)), 64)
    assert sorted(
        collect_labels(read_batches(dataset, 2, multiprocessing_context="spawn"))
    ) == list(range(500))


def test_order_depends_only_on_seed_and_epoch(generate_rows):
    from torch.utils.data import DataLoader

    def read_epochs(seed):
        dataset = featline.torch.SparseDataset(generate_rows(200), 16, shuffle=True, seed=seed)
        loader = DataLoader(dataset, batch_size=None, num_workers=2, persistent_workers=True)
        return [(dataset.set_epoch(epoch), collect_labels(loader))[1] for epoch in (0, 1, 0)]

    first, second, repeated = read_epochs(1)
    assert first == repeated == read_epochs(1)[0] != second
    assert first != read_epochs(2)[0]


def test_shuffled_events_keep_their_labels(generate_events):
    costs = []
    for batch in featline.torch.SparseDataset(
        generate_events(50), 10, shuffle=True, buffer_rows=40
    ):
        assert batch.y is None and set(batch.groups.tolist()) == {3}
        assert batch.labels["costs"][::3].tolist() == list(range(len(batch.groups) + 1))
        ids = [featline.hash_feature(f"id{cost:.0f}", "u") for cost in batch.labels["costs.cost"]]
        assert batch.indices[batch.offsets[::3]].tolist() == ids
        costs += batch.labels["costs.cost"].tolist()
    assert sorted(costs) == list(range(50)) != costs


@pytest.mark.parametrize(
    ("text", "options", "label", "dtype"),
    [
        (b"16777217 |a x\n|a x\n", {"label": "multiclass"}, 16777217, "torch.float64"),
        (b"-16777217 1:1\n0.1 1:1\n", {}, -16777217, "torch.float64"),
        (b"16777216 1:1\n0.1 1:1\n1e30 1:1\n", {}, 16777216, "torch.float32"),
    ],
)
def test_integer_labels_are_exact(text, options, label, dtype):
    [batch] = featline.torch.SparseDataset(text, **options)
    assert (batch.y[0].item(), str(batch.y.dtype)) == (label, dtype)


@pytest.mark.parametrize("even_batches", [False, True])
def test_worker_warning_reaches_the_caller(even_batches, write_file, generate_rows):
    path = write_file(generate_rows(500) + b"1 1:x\n")
    dataset = featline.torch.SparseDataset(path, 64, on_error="skip", even_batches=even_batches)
    with pytest.warns(featline.DataWarning, match=r"\b1 row.*\[bad-value\]"):
        assert len(collect_labels(read_batches(dataset, 2))) == 500


def test_worker_error_is_a_parse_error():
    with pytest.raises(featline.ParseError, match=r"line 2, column 3.*\[bad-value\]"):
        read_batches(featline.torch.SparseDataset(b"1 1:1\n1 1:x\n", n_features=2), 1)


def test_fewer_rows_than_ranks_is_an_error():
    dataset = featline.torch.SparseDataset(b"1 1:1\n", even_batches=True, rank=0, world_size=2)
    with pytest.raises(ValueError, match="too few rows"):
        len(dataset)


@pytest.mark.parametrize("name", ["rows", "buffer_rows"])
def test_row_counts_must_be_positive(name):
    with pytest.raises(featline.OptionError, match=f"`{name}` must be at least 1, got 0"):
        featline.torch.SparseDataset(b"1 1:1\n", **{name: 0})


DISTRIBUTED_SCRIPT = """
import sys, torch, torch.distributed as dist
from featline.torch import SparseDataset

def run_rank(rank, path):
    dataset = SparseDataset(path, 16, shuffle=True, even_batches=True)
    dist.init_process_group("gloo", f"file://{path}.store", rank=rank, world_size=2)
    total = 0
    context = ["spawn", "fork"][rank]
    for batch in torch.utils.data.DataLoader(
        dataset, batch_size=None, num_workers=1 + rank, multiprocessing_context=context
    ):
        label_sum = batch.y.sum()
        dist.all_reduce(label_sum)
        total += int(label_sum)
    dist.destroy_process_group()
    print(total, end=" ", flush=True)

if __name__ == "__main__":
    torch.multiprocessing.spawn(run_rank, (sys.argv[1],), nprocs=2)
"""


def test_distributed_ranks_stay_synchronized(run_python, write_file, generate_rows, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    script = write_file(DISTRIBUTED_SCRIPT.encode(), "script.py")
    assert run_python(script, write_file(generate_rows(301))).split() == [str(sum(range(301)))] * 2


@pytest.mark.parametrize("even_batches", [False, True])
def test_workers_partition_the_training_split(even_batches, write_file, generate_rows):
    path = write_file(generate_rows(1000))
    dataset = featline.torch.SparseDataset(path, 32, holdout="train", even_batches=even_batches)
    assert sorted(collect_labels(read_batches(dataset, 2))) == [
        row for row in range(1000) if row % 10 != 9
    ]
