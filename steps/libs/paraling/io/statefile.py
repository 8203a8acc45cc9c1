"""A node's state on disk: named arrays of numbers, and never a pickle."""

import zipfile
from pathlib import Path

import numpy as np

from paraling.arrays import State
from paraling.errors import UserError


def write(path: Path, state: State) -> None:
    """Write the arrays, uncompressed."""
    np.savez(path, allow_pickle=False, **state)


def read(path: Path) -> State:
    """Read what ``write`` wrote. Compressed arrays are refused, as their size has no bound."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > path.stat().st_size:
                raise ValueError("it is compressed")
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile) as error:
        raise UserError(f"{path} does not hold a model's arrays: {error}") from None
