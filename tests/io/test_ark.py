import contextlib
import pickle
import struct
import subprocess

import kaldi_native_io as kio
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from paraling.errors import UserError
from paraling.io import ark

RNG = np.random.default_rng(0)
MATRICES = {
    "a": RNG.normal(size=(30, 5)).astype(np.float32),
    "one-row": np.array([[1, 2.5, -1e-7]], np.float32),
    "one-column": np.array([[0], [0.5]], np.float32),
    "é": np.array([[3]], np.float32),
}
VECTORS = {"a": np.array([1, 0.25, 1e20], np.float32), "b": np.array([7], np.float32)}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("ark") / "scratch.ark"


def save(folder, arrays):
    offsets = ark.write(folder / "x.ark", arrays.items())
    ark.write_scp(folder / "x.scp", {key: (folder / "x.ark", at) for key, at in offsets.items()})
    return folder / "x.scp"


def load(scp):
    return {key: ark.read(*place) for key, place in ark.read_scp(scp).items()}


def assert_same(found, expected, rtol=0.0, atol=0.0):
    assert found.keys() == expected.keys()
    for key, values in expected.items():
        assert found[key].shape == values.shape
        np.testing.assert_allclose(found[key], values, rtol=rtol, atol=atol)


@given(
    st.dictionaries(
        st.text(st.characters(categories=["L", "N", "P"]), min_size=1),
        hnp.arrays(np.float32, hnp.array_shapes(max_dims=2)),
        max_size=4,
    )
)
def test_round_trip(scratch, arrays):
    scp = save(scratch.parent, {key: np.asfortranarray(a) for key, a in arrays.items()})
    found = load(scp)
    assert_same(found, arrays)
    assert list(found) == sorted(arrays, key=str.encode)


@pytest.mark.parametrize(
    ("arrays", "reader"),
    [(MATRICES, kio.SequentialFloatMatrixReader), (VECTORS, kio.SequentialFloatVectorReader)],
)
@pytest.mark.parametrize("kind", ["ark", "scp"])
def test_an_independent_reader_opens_ours(tmp_path, arrays, reader, kind):
    save(tmp_path, arrays)
    with reader(f"{kind}:{tmp_path}/x.{kind}") as table:
        assert_same({key: np.array(values) for key, values in table}, arrays)


@pytest.mark.parametrize(
    ("arrays", "writer", "dtype"),
    [
        (MATRICES, kio.FloatMatrixWriter, np.float32),
        (MATRICES, kio.DoubleMatrixWriter, np.float64),
        (VECTORS, kio.FloatVectorWriter, np.float32),
        (VECTORS, kio.DoubleVectorWriter, np.float64),
    ],
)
@pytest.mark.parametrize("mode", ["b", "t"])
def test_we_read_an_independent_writer(tmp_path, arrays, writer, dtype, mode):
    with writer(f"ark,scp,{mode}:{tmp_path}/y.ark,{tmp_path}/y.scp") as table:
        for key, values in arrays.items():
            table.write(key, values.astype(dtype))
    assert_same(load(tmp_path / "y.scp"), arrays, rtol=1e-5 if mode == "t" else 0)


def through_kaldi(program, scp, name, mode="b", *options):
    out = scp.parent / name
    command = [program, *options, f"scp:{scp}", f"ark,scp,{mode}:{out}.ark,{out}.scp"]
    subprocess.run(command, check=True, capture_output=True)
    return out.with_suffix(".scp")


@pytest.mark.parametrize(
    ("program", "arrays"), [("copy-feats", MATRICES), ("copy-vector", VECTORS)]
)
@pytest.mark.parametrize("mode", ["b", "t"])
def test_through_kaldi_and_back(kaldi, tmp_path, program, arrays, mode):
    scp = through_kaldi(kaldi / program, save(tmp_path, arrays), "y", mode)
    assert_same(load(scp), arrays, rtol=1e-5 if mode == "t" else 0)


@pytest.mark.parametrize(("method", "token"), [(2, b"CM "), (3, b"CM2 "), (5, b"CM3 ")])
def test_compressed_entries_expand_as_in_kaldi(kaldi, tmp_path, method, token):
    options = ("--compress=true", f"--compression-method={method}")
    packed = through_kaldi(kaldi / "copy-feats", save(tmp_path, MATRICES), "y", "b", *options)
    assert token in packed.with_suffix(".ark").read_bytes()
    expanded = through_kaldi(kaldi / "copy-feats", packed, "z")
    assert_same(load(packed), load(expanded), atol=1e-5)


def test_kaldi_reads_a_matrix_without_rows(kaldi, tmp_path):
    scp = through_kaldi(kaldi / "copy-feats", save(tmp_path, {"a": np.empty((0, 3))}), "y")
    assert load(scp)["a"].size == 0


ENTRIES = [
    b"\0BFV \4\2\0\0\0" + bytes(8),
    b"\0BDM \4\2\0\0\0\4\1\0\0\0" + bytes(16),
    b"\0BCM " + struct.pack("<ffii", 0, 1, 2, 2) + bytes(20),
    b"\0BCM2 " + struct.pack("<ffii", 0, 1, 2, 2) + bytes(8),
    b" [\n  1 2\n  3 4 ]",
]


@pytest.mark.parametrize("entry", ENTRIES)
def test_an_entry_cut_at_any_byte_is_refused(scratch, entry):
    scratch.write_bytes(entry)
    assert len(ark.read(scratch, 0)) == 2
    for length in range(len(entry)):
        scratch.write_bytes(entry[:length])
        with pytest.raises(UserError, match=r"scratch\.ark"):
            ark.read(scratch, 0)


def test_a_pickled_entry_is_refused(scratch):
    scratch.write_bytes(b"a PKL" + pickle.dumps(np.ones(3)))
    with pytest.raises(UserError, match="not a matrix"):
        ark.read(scratch, 2)


@pytest.mark.parametrize("shape", [(2**31 - 1, 2**31 - 1), (-1, -4), (0, 2**31 - 1)])
def test_a_header_past_the_limit_is_refused(scratch, shape):
    scratch.write_bytes(b"\0BFM " + struct.pack("<bibi", 4, shape[0], 4, shape[1]) + bytes(16))
    with pytest.raises(UserError, match="limit"):
        ark.read(scratch, 0)


@given(st.sampled_from(ENTRIES), st.integers(0, 30), st.binary(min_size=1, max_size=4))
def test_a_damaged_entry_gives_an_array_or_a_refusal(scratch, entry, at, junk):
    scratch.write_bytes(entry[:at] + junk + entry[at + len(junk) :])
    with contextlib.suppress(UserError):
        assert ark.read(scratch, 0).dtype.kind == "f"


@pytest.mark.parametrize("line", ["a gunzip -c x.gz |", "a x.ark:3[0:2]", "a", "a x:1\na x:2"])
def test_an_scp_holds_only_plain_entries(tmp_path, line):
    (tmp_path / "x.scp").write_text(line)
    with pytest.raises(UserError, match=r"x\.scp, line"):
        ark.read_scp(tmp_path / "x.scp")


def test_an_ark_may_lie_in_any_folder(tmp_path):
    assert_same(load(save(tmp_path / "é $(x) 'a':1 |", VECTORS)), VECTORS)


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(ValueError, match="whitespace"):
        ark.write(tmp_path / "x.ark", [("a", np.ones(1)), ("b c", np.ones(1))])
    assert not list(tmp_path.iterdir())
