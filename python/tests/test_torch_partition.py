"""Every row goes to exactly one worker of one rank."""

import copy
import gzip
import json
import sys

import pytest

import featline

pytestmark = [pytest.mark.heavy, pytest.mark.filterwarnings("ignore:This DataLoader will create")]

ROW_COUNT = 600
ALL_ROWS = list(range(ROW_COUNT))


def create_loader(dataset, worker_count, **options):
    from torch.utils.data import DataLoader

    return DataLoader(dataset, batch_size=None, num_workers=worker_count, **options)


def read_labels(batches):
    return [int(label) for batch in batches for label in batch.y]


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr("featline._partition._CHUNK_BYTES", 2000)


@pytest.mark.parametrize("even_batches", [False, True])
@pytest.mark.parametrize(("worker_count", "persistent"), [(0, False), (4, False), (4, True)])
def test_set_epoch_does_not_affect_a_started_pass(
    even_batches, worker_count, persistent, write_file, generate_rows
):
    path = write_file(generate_rows(ROW_COUNT))
    dataset = featline.torch.SparseDataset(path, 16, shuffle=True, even_batches=even_batches)
    loader = create_loader(dataset, worker_count, persistent_workers=persistent)
    orders = []
    for _ in range(3):
        dataset.set_epoch(0)
        iterator = iter(loader)
        dataset.set_epoch(5)
        orders.append(read_labels(iterator))
    assert [sorted(order) for order in orders] == [ALL_ROWS] * 3
    assert read_labels(loader) != orders[0]
    dataset.set_epoch(0)
    assert orders == [read_labels(loader)] * 3


@pytest.mark.parametrize("even_batches", [False, True])
def test_workers_of_one_rank_need_not_agree_on_the_epoch(even_batches, write_file, generate_rows):
    path = write_file(generate_rows(ROW_COUNT))
    dataset = featline.torch.SparseDataset(path, 16, shuffle=True, even_batches=even_batches)

    def set_own_epoch(worker):
        dataset.set_epoch(worker)

    loader = create_loader(dataset, 4, worker_init_fn=set_own_epoch, multiprocessing_context="fork")
    assert sorted(read_labels(loader)) == ALL_ROWS


def test_set_epoch_reaches_the_persistent_workers_of_a_copy(generate_rows):
    dataset = copy.deepcopy(
        featline.torch.SparseDataset(generate_rows(ROW_COUNT), 16, shuffle=True)
    )
    loader = create_loader(dataset, 1, persistent_workers=True)
    first_order = read_labels(loader)
    dataset.set_epoch(1)
    assert read_labels(loader) == read_labels(dataset) != first_order


@pytest.mark.parametrize("even_batches", [False, True])
@pytest.mark.parametrize("gzip_file_count", [0, 1, 3])
def test_ranks_may_have_different_worker_counts(
    even_batches, gzip_file_count, write_file, tmp_path, generate_rows
):
    lines = generate_rows(ROW_COUNT).splitlines(keepends=True)
    for index in range(gzip_file_count):
        write_file(gzip.compress(b"".join(lines[index::gzip_file_count])), f"{index}.gz")
    if gzip_file_count == 0:
        write_file(b"".join(lines))
    options = {"shuffle": True, "even_batches": even_batches, "block_bytes": 500, "world_size": 2}
    labels = []
    for rank, worker_count in enumerate([1, 3]):
        dataset = featline.torch.SparseDataset(tmp_path, 16, rank=rank, **options)
        labels.append(read_labels(create_loader(dataset, worker_count)))
    assert all(labels) and sorted(labels[0] + labels[1]) == ALL_ROWS


@pytest.mark.parametrize("even_batches", [False, True])
def test_rows_of_a_rank_vary_between_epochs(even_batches, generate_rows):
    options = {"shuffle": True, "even_batches": even_batches, "rank": 0, "world_size": 2}
    dataset = featline.torch.SparseDataset(generate_rows(ROW_COUNT), **options)
    labels = set()
    for epoch in range(8):
        dataset.set_epoch(epoch)
        labels.update(read_labels(dataset))
    assert sorted(labels) == ALL_ROWS


@pytest.mark.parametrize("encode", [bytes, gzip.compress])
def test_several_ranks_get_even_batches_by_default(encode, write_file):
    path = write_file(encode(b"1 1:1\n" * 90 + b"1 1:1 2:1 3:1 4:1 5:1\n" * 30))
    datasets = [featline.torch.SparseDataset(path, 10, rank=rank, world_size=2) for rank in (0, 1)]
    assert [[len(batch) for batch in dataset] for dataset in datasets] == [[10] * 6] * 2
    assert [len(batch) for batch in featline.torch.SparseDataset(path, 50)] == [50, 50, 20]


def test_even_batches_reject_files_that_changed_after_counting(write_file, tmp_path):
    write_file(b"1 1:1\n" * 4, "0.svm")
    dataset = featline.torch.SparseDataset(tmp_path, 2, rank=0, world_size=2)
    write_file(b"1 1:1\n" * 4, "1.svm")
    with pytest.raises(ValueError, match="files have changed"):
        read_labels(dataset)


SHARED_DATASET_SCRIPT = """
import json, sys, torch, torch.distributed as dist
from featline.torch import SparseDataset

def run_rank(rank, dataset, path):
    dist.init_process_group("gloo", f"file://{path}.store", rank=rank, world_size=2)
    loader = torch.utils.data.DataLoader(
        dataset, None, num_workers=2, persistent_workers=True, multiprocessing_context="fork"
    )
    epochs = []
    # Rank 0 is in its last epoch before rank 1 starts its first.
    if rank == 1:
        dist.barrier()
    for epoch in range(4):
        epochs.append([batch.y.int().tolist() for batch in loader])
        dataset.set_epoch(epoch + 1)
    if rank == 0:
        dist.barrier()
    dist.barrier()
    dist.destroy_process_group()
    with open(f"{path}.{rank}", "w") as output:
        json.dump(epochs, output)

if __name__ == "__main__":
    path, start_method = sys.argv[1:]
    dataset = SparseDataset(path, 16, shuffle=True)
    torch.multiprocessing.start_processes(run_rank, (dataset, path), 2, start_method=start_method)
"""


@pytest.mark.parametrize("start_method", ["spawn", "fork"])
def test_ranks_may_share_one_dataset(
    start_method, run_python, write_file, tmp_path, generate_rows, monkeypatch
):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    path = write_file(generate_rows(ROW_COUNT))
    run_python(write_file(SHARED_DATASET_SCRIPT.encode(), "script.py"), path, start_method)
    ranks = [json.loads((tmp_path / f"data.svm.{rank}").read_text()) for rank in (0, 1)]
    for left, right in zip(*ranks, strict=True):
        assert sorted(label for batch in left + right for label in batch) == ALL_ROWS
        assert len(left) == len(right)
    assert len(set(map(str, ranks[0]))) == 4
