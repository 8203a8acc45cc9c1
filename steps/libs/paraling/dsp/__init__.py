"""Signal processing on arrays of 16 kHz mono audio, shared by the features."""

import numpy as np

# glibc hands freed memory back to the system, and faulting it in again costs more than the FFT.
# Once it has seen a large array freed, it keeps twice that much (mallopt(3), M_MMAP_THRESHOLD).
np.empty(1 << 24, np.uint8)
