"""The few smallest or largest of many values, without sorting them."""

import numba
import numpy as np

from paraling.arrays import Array


@numba.njit(cache=True)
def of_columns(matrix: Array, count: int) -> Array:
    """(2, count, columns): each column's smallest values, and then its largest.

    Each row sinks through the ranks kept so far, with no branch, on all columns at once.

    Args:
        matrix: Contiguous float32, none of it negative. Such floats are in the order of their bits
            as integers, whose minimum is four times as fast.
    """
    bits, width = matrix.view(np.int32), matrix.shape[1]
    kept = np.full((count, 2 * width), np.iinfo(np.int32).max, np.int32)
    sinking = np.empty(2 * width, np.int32)
    for row in range(len(bits)):
        for t in range(width):  # The largest are the smallest of the negated values.
            sinking[t], sinking[width + t] = bits[row, t], -bits[row, t]
        for rank in range(count):
            for t in range(len(sinking)):
                old, new = kept[rank, t], sinking[t]
                kept[rank, t], sinking[t] = min(old, new), max(old, new)
    return np.stack((kept[:, :width], -kept[:, width:])).view(np.float32)


@numba.njit(cache=True)
def smallest_of_rows(matrix: Array, count: int) -> Array:
    """(rows, count): the columns of each row's smallest values. Of equals, the first is taken."""
    columns, values = np.zeros((len(matrix), count), np.int64), np.empty(count, matrix.dtype)
    for row in range(len(matrix)):
        values.fill(np.inf)
        bound = values[0]
        for column in range(matrix.shape[1]):
            value = matrix[row, column]
            if value < bound:
                rank = count - 1
                while rank and values[rank - 1] > value:
                    values[rank], columns[row, rank] = values[rank - 1], columns[row, rank - 1]
                    rank -= 1
                values[rank], columns[row, rank] = value, column
                bound = values[count - 1]
    return columns
