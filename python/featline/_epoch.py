"""Shares the epoch number of a process with its `DataLoader` workers."""

import multiprocessing
import os
from typing import Any

import torch
import torch.utils.data

from ._matrix import Array

# Process ids that differ by a multiple of this share a slot. Ranks start together, so their ids
# are close.
_SLOT_COUNT = 32_768
_UNSET = -1


class SharedEpoch:
    """An epoch number that each rank sets for itself and for its own workers."""

    def __init__(self) -> None:
        self._number = 0
        # `mp.spawn` gives every rank the same shared memory, so each process has its own slot.
        self._slots = torch.full((_SLOT_COUNT,), _UNSET, dtype=torch.int64).share_memory_()
        self._parent_slot: Array | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._slots.share_memory_()  # `pickle` and `deepcopy` make a private copy.

    def set_number(self, number: int) -> None:
        self._number = number
        self._slots[os.getpid() % _SLOT_COUNT] = number

    def start_pass(self) -> int:
        """Return the number that was set when `iter(loader)` was called."""
        if self._parent_slot is not None:
            # A persistent worker has queued the message that lets `iter(loader)` return. The
            # thread that sends it needs the GIL, which PyTorch would release and NumPy does not.
            shared_number = int(self._parent_slot[0])
            return self._number if shared_number == _UNSET else shared_number
        parent = multiprocessing.parent_process()
        if torch.utils.data.get_worker_info() is not None and parent and parent.pid:
            self._parent_slot = self._slots.numpy()[parent.pid % _SLOT_COUNT :]
        # A new worker uses its private copy, since the slot may have changed while it started.
        return self._number
