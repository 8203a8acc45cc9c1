import subprocess
import sys

import kaldi_native_fbank as knf
import kaldi_native_io
import numpy as np
import pytest
import scipy.stats
import soundfile
from pydantic import ValidationError

from paraling.dsp.deltas import with_deltas
from paraling.nodes.features.llfpc import Llfpc
from paraling.nodes.features.mfcc import Mfcc


def native(computer, options, clip, filters=23, preemphasis=0.97):
    options.frame_opts.dither = 0
    options.frame_opts.preemph_coeff = preemphasis
    options.mel_opts.num_bins = filters
    online = computer(options)
    online.accept_waveform(16_000, clip * 32768)
    online.input_finished()
    return np.array([online.get_frame(t) for t in range(online.num_frames_ready)])


@pytest.mark.parametrize("gain", [1, 0])
def test_mfcc_agrees_with_kaldi_native_fbank(voice, gain):
    expected = with_deltas(native(knf.OnlineMfcc, knf.MfccOptions(), voice * gain))
    np.testing.assert_allclose(Mfcc().extract(voice * gain), expected, atol=2e-3)
    np.testing.assert_allclose(
        Mfcc(energy=False).extract(voice * gain), np.delete(expected, [0, 13, 26], 1), atol=2e-3
    )


def test_mfcc_settings_mean_what_kaldis_do(voice):
    options = knf.MfccOptions()
    options.num_ceps, options.cepstral_lifter = 20, 0
    node = Mfcc(cepstra=19, filters=40, preemphasis=0.5, lifter=0, deltas=0)
    expected = native(knf.OnlineMfcc, options, voice, filters=40, preemphasis=0.5)
    np.testing.assert_allclose(node.extract(voice), expected, atol=1e-3)


def test_mfcc39_agrees_with_kaldis_programs(recordings, kaldi, tmp_path):
    clips = recordings("emodb")
    for n, clip in enumerate(clips):
        soundfile.write(tmp_path / f"{n}.wav", (clip * 32768).astype(np.int16), 16_000)
    (tmp_path / "wav.scp").write_text("".join(f"{n} {n}.wav\n" for n in range(len(clips))))
    for command in (
        [kaldi / "compute-mfcc-feats", "--dither=0", "scp:wav.scp", "ark:static.ark"],
        [kaldi / "add-deltas", "ark:static.ark", "ark:feats.ark"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    with kaldi_native_io.SequentialFloatMatrixReader(f"ark:{tmp_path}/feats.ark") as ark:
        expected = np.vstack([matrix.copy() for _, matrix in ark])
    error = np.abs(np.vstack([Mfcc().extract(clip) for clip in clips]) - expected)
    spread = expected.std(axis=0).mean()
    print(f"mfcc39: mean {error.mean():.1e}, largest {error.max():.1e}, sd {spread:.2g}")
    assert error.max() < 2e-3


def test_more_cepstra_than_filters_are_refused():
    with pytest.raises(ValidationError, match="at least 24 filters"):
        Mfcc(cepstra=23)


def test_planning_mfcc_imports_no_slow_library():
    code = "import sys, paraling.nodes.features.mfcc; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "numba", "torch", "sklearn"} & set(loaded)


def test_llfpc_is_scipys_statistics_of_kaldis_filter_bank(voice):
    frames = with_deltas(native(knf.OnlineFbank, knf.FbankOptions(), voice, filters=18))
    known = scipy.stats.describe(frames, ddof=0)
    low, high = known.minmax
    expected = [known.mean, known.variance, low, high - low, known.skewness, known.kurtosis]
    error = np.abs(Llfpc().extract(voice) - np.transpose(expected).ravel())
    print(f"llfpc: mean {error.mean():.1e}, largest {error.max():.1e}")
    assert error.max() < 1e-3
