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
            return _arrays(archive, path.stat().st_size)
    except (MemoryError, PermissionError):
        raise
    except FileNotFoundError:
        raise UserError(f"{path} is missing. Copy the whole model again.") from None
    except Exception as error:  # Damage raises whatever zipfile's or numpy's parser happens to.
        raise UserError(f"{path} does not hold a model's arrays: {error}") from None


def _arrays(archive: zipfile.ZipFile, size: int) -> State:
    members = archive.infolist()
    if sum(member.file_size for member in members) > size:
        raise ValueError("it is compressed")
    # numpy trusts an array's header, and may never read on to where the checksum is tested.
    if damaged := archive.testzip():
        raise ValueError(f"{damaged} in it is damaged")
    arrays = {}
    for member in members:
        with archive.open(member) as stream:
            array = np.lib.format.read_array(stream, allow_pickle=False)
        arrays[member.filename.removesuffix(".npy")] = array
    return arrays
