"""Powers of two in one pass. numpy needs three, and vectorises the last only with AVX-512."""

import math

import numba
import numpy as np

from paraling.arrays import Array

# Taylor's series of 2 ** x from its highest term, which is exact in float32 for |x| up to a half.
_SERIES = tuple(np.float32(math.log(2) ** k / math.factorial(k)) for k in range(6, -1, -1))


@numba.njit(cache=True, fastmath={"contract"})
def relative_powers(bits: Array, best: Array, depth: float) -> None:
    """Replace float32 ``bits`` by 2 ** max(bits - best, -depth). Each column has its ``best``."""
    for row in range(len(bits)):
        for t in range(len(best)):
            exponent = max(bits[row, t] - best[t], np.float32(-depth))
            whole, power = np.rint(exponent), np.float32(0)
            for term in _SERIES:
                power = power * (exponent - whole) + term
            # A float32 holds its exponent, plus 127, above 23 bits of fraction.
            bits[row, t] = power * np.int32((np.int32(whole) + 127) << 23).view(np.float32)
