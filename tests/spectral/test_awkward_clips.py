import numpy as np
import pytest

from paraling.nodes.features.chroma import Chroma
from paraling.nodes.features.contrast import Contrast
from paraling.nodes.features.cqcc import Cqcc
from paraling.nodes.features.llfpc import Llfpc
from paraling.nodes.features.mfcc import Mfcc
from paraling.nodes.features.tonnetz import Tonnetz

WIDTHS = {Mfcc: 39, Cqcc: 90, Chroma: 12, Tonnetz: 6, Contrast: 7, Llfpc: 324}
CLIPS = {
    "one sample": [0.5],
    "10 ms": np.sin(np.arange(160)),
    "silence": np.zeros(8000),
    "offset": np.full(8000, 0.3),
    "clipped": np.sign(np.sin(np.arange(8000) / 9)),
    "all but silent": 1e-30 * np.sin(np.arange(8000)),
    "on the 16-bit scale": 32767 * np.sin(np.arange(8000)),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", WIDTHS)
@pytest.mark.parametrize("name", CLIPS)
def test_output_is_finite_float32_of_the_papers_size(kind, name):
    clip = np.array(CLIPS[name], np.float32)
    clip.flags.writeable = False
    out = kind().extract(clip)
    assert (out.dtype, out.shape[-1]) == (np.float32, WIDTHS[kind])
    assert len(out) and np.isfinite(out).all()
