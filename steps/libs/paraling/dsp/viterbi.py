"""The best path through a trellis, in array operations alone."""

import numpy as np

from paraling.arrays import Array


def best_path(gains: Array) -> Array:
    """The T + 1 states whose steps gain most, where ``gains[i, j, t]`` takes state i to j at t.

    This is the path of Viterbi's algorithm. Neighbouring steps are merged in pairs, keeping the
    best way through the state between them, so Python loops log T times in place of T times.
    """
    steps = gains.shape[2]
    if steps == 1:
        return np.array(divmod(gains.argmax(), len(gains)))
    pairs = steps // 2
    first, second = gains[:, :, : 2 * pairs : 2].copy(), gains[:, :, 1::2].copy()
    merged = (first[:, :, None] + second).max(axis=1)
    # Only differences matter, and sums over an hour would leave float32 no digits for them.
    merged -= merged.max(axis=(0, 1))
    outer = best_path(np.concatenate([merged, gains[:, :, 2 * pairs :]], axis=2))

    path = np.empty(steps + 1, np.intp)
    path[::2], path[-1] = outer[: pairs + 1], outer[-1]
    each = np.arange(pairs)
    through = first[outer[:pairs], :, each] + second[:, outer[1 : pairs + 1], each].T
    path[1 : 2 * pairs : 2] = through.argmax(axis=1)
    return path
