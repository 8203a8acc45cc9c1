"""The few smallest of many values, without sorting them."""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.jit import njit


@njit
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
