"""One array interface over numpy on the CPU and torch on a GPU, for the generative models.

On a CPU the two multiply matrices equally fast, and numpy saves each job the import of torch. The
models call only these methods, and functions that both libraries spell alike.
"""

import os
from pathlib import Path
from typing import Any

import numpy as np

from paraling.arrays import Array

Tensor = Any
"""An array that lives on a backend."""

DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")
"""The device files through which torch reaches a GPU: NVIDIA's, AMD's and WSL's."""


class Backend:
    """numpy. ``xp`` is the library, and ``cells`` the size of a block that stays in cache."""

    xp: Any = np
    cells = 1 << 19

    def put(self, array: Array) -> Tensor:
        """``array`` on this backend, not to be written to."""
        return array

    def get(self, tensor: Tensor) -> Array:
        """``tensor`` in main memory."""
        return tensor

    def smallest(self, matrix: Tensor, count: int) -> Tensor:
        """The columns of each row's ``count`` smallest values, in any order."""
        from paraling.dsp.extremes import smallest_of_rows

        return smallest_of_rows(matrix, count)

    def exponentiate(self, bits: Tensor, best: Tensor, depth: float) -> None:
        """Replace ``bits`` by 2 ** max(bits - best, -depth)."""
        from paraling.learn.exponential import relative_powers

        relative_powers(bits, best, depth)

    def blocks(self, rows: Tensor, width: int) -> list[Tensor]:
        """``rows`` in even blocks, for work that makes ``width`` values of each row."""
        count = -(-len(rows) // max(self.cells // width, 256))
        return [rows[len(rows) * i // count : len(rows) * (i + 1) // count] for i in range(count)]


class TorchBackend(Backend):
    """torch on one device, with blocks that are large enough to keep a GPU busy."""

    cells = 1 << 24

    def __init__(self, device: str) -> None:
        import torch

        self.xp = torch
        self._device = device

    def put(self, array: Array) -> Tensor:
        return self.xp.tensor(array, device=self._device)

    def get(self, tensor: Tensor) -> Array:
        return tensor.cpu().numpy()

    def smallest(self, matrix: Tensor, count: int) -> Tensor:
        return matrix.topk(count, dim=1, largest=False, sorted=False).indices

    def exponentiate(self, bits: Tensor, best: Tensor, depth: float) -> None:
        bits.sub_(best).clamp_(min=-depth).exp2_()


def current() -> Backend:
    """The backend for this process's device. torch is imported only if that may be a GPU."""
    wanted = os.environ.get("PARALING_DEVICE", "auto")
    if wanted == "cuda" or (wanted == "auto" and any(Path(file).exists() for file in DRIVERS)):
        from paraling.learn.device import device

        if device().type == "cuda":
            return TorchBackend("cuda")
    return Backend()
