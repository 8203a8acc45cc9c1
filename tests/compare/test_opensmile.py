"""The guards round the opensmile package."""

import sys

import numpy as np
import pytest

from paraling.errors import UserError
from paraling.nodes.features.compare_opensmile import CompareOpensmile

opensmile = pytest.importorskip("opensmile")


@pytest.mark.parametrize(
    ("level", "form", "shape"),
    [("functionals", "vector", (6373,)), ("descriptors", "frames", (6, 130))],
)
def test_a_clip_under_60_ms_is_finite(level, form, shape):
    node = CompareOpensmile(level=level)
    values = node.extract(np.full(160, 0.1, np.float32))
    assert (node.yields, values.shape, values.dtype) == (form, shape, np.float32)
    assert np.isfinite(values).all()


def test_full_scale_does_not_wrap():
    square = np.sign(np.sin(np.arange(8000) / 20)).astype(np.float32)
    just_below = np.minimum(square, 32767 / 32768)
    node = CompareOpensmile()
    assert np.array_equal(node.extract(square), node.extract(just_below))


def test_the_fingerprint_holds_the_version():
    assert opensmile.__version__ in CompareOpensmile().outside()


def test_without_the_package_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "opensmile", None)
    with pytest.raises(UserError, match="pip install opensmile"):
        CompareOpensmile().check()
