import shutil

import kaldi_native_fbank as knf
import numpy as np
import parselmouth
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import scale

from paraling.corpus import demo, voice
from paraling.io import audio


def test_a_seed_fixes_the_corpus(tmp_path):
    def make(seed):
        demo.make("snoring", tmp_path / "demo", seed, clips=25, seconds=0.2)
        return [path.read_bytes() for path in audio.find(tmp_path / "demo")]

    first = make(1)
    assert len(set(first)) == 25
    assert make(1) == first != make(2)


@pytest.mark.parametrize("lost", [demo.MARKER, "lab"])
def test_a_copy_is_still_known_as_synthetic(bench, tmp_path, lost):
    demo.make("cold", tmp_path / "demo", clips=12, seconds=0.2)
    ignore = shutil.ignore_patterns(lost)
    shutil.copytree(tmp_path / "demo", bench.root, ignore=ignore, dirs_exist_ok=True)
    if lost == "lab":
        clips = enumerate(audio.find(bench.root))
        bench.table([{"file": path, "label": i % 2, "speaker": i} for i, path in clips])
    corpus = bench.prepare()
    assert (corpus.synthetic, corpus.challenge) == (True, None)


@pytest.mark.parametrize("pitch", [-2, 2])
def test_praat_hears_the_pitch_that_was_asked_for(pitch):
    traits = voice.Traits(pitch=pitch, melody=-9)
    samples = voice.synthesise(traits, 2, False, np.random.default_rng(0))
    track = parselmouth.Sound(samples / 32768, 16000).to_pitch().selected_array["frequency"]
    assert 0.4 < np.mean(track > 0) < 0.95
    assert np.median(track[track > 0]) == pytest.approx(165 * 2 ** (0.17 * pitch), rel=0.03)


def mfcc_statistics(utterance):
    options = knf.MfccOptions()
    options.frame_opts.dither = 0
    mfcc = knf.OnlineMfcc(options)
    mfcc.accept_waveform(16000, (audio.read(utterance.source) * 32768).tolist())
    frames = np.array([mfcc.get_frame(i) for i in range(mfcc.num_frames_ready)])
    return np.r_[frames.mean(axis=0), frames.std(axis=0)]


@pytest.mark.parametrize("task", demo.CLASSES)
def test_a_plain_system_lands_between_chance_and_perfection(bench, task):
    demo.make(task, bench.root)
    clips = bench.prepare().utterances
    features = scale([mfcc_statistics(clip) for clip in clips])
    labels, train = (
        np.array([c.label for c in clips]),
        np.array([c.split == "train" for c in clips]),
    )
    model = LogisticRegression(C=0.1, class_weight="balanced").fit(features[train], labels[train])
    uar = balanced_accuracy_score(labels[~train], model.predict(features[~train]))
    assert 1 / len(demo.CLASSES[task]) + 0.15 < uar < 0.97
