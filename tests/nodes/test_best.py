import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge as PeerRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from examples import planted
from paraling.dsp.mel import to_mel
from paraling.errors import UserError
from paraling.experiment import conf
from paraling.nodes import graph
from paraling.nodes.classifiers.kernel_ridge import KernelRidge
from paraling.nodes.features.modulation import RATES, REGIONS, SCALES, Modulation
from paraling.nodes.transforms.part import Part
from recipe import ROOT


def test_kernel_ridge_agrees_with_scikit_learn():
    data = planted(["vector"], classes=3).subset(np.r_[0:40, 42:96:3])
    test, node = planted(["vector"], classes=3, seed=1).inputs[0], KernelRidge()
    scaler = StandardScaler().fit(data.inputs[0])
    fit, held = (np.tanh(scaler.transform(x) / 2) for x in (data.inputs[0], test))
    gamma = 1 / (4 * np.square(fit).sum(axis=1).mean())
    peer = PeerRidge(alpha=0.1, kernel="precomputed").fit(
        1 + 2 * rbf_kernel(fit, gamma=gamma),
        np.eye(3)[data.labels] - 1 / 3,
        compute_sample_weight("balanced", data.labels),
    )
    (state,) = node.train(data, [{"penalty": 0.1}], np.random.default_rng(0))
    expected = peer.predict(1 + 2 * rbf_kernel(held, fit, gamma=gamma))
    assert node.score(state, test) == pytest.approx(expected, abs=1e-3)


def test_tuning_on_folds_scores_every_clip_out_of_fold():
    data = planted(["vector"], gap=0)
    node = KernelRidge(tune="folds", penalties=(1e-3,))
    fitted = node.fit(data, np.random.default_rng(0))
    heldout = np.array([fitted.heldout[i] for i in range(len(data))])
    assert np.mean(node.apply(fitted.state, *data.inputs).argmax(axis=1) == data.labels) > 0.95
    assert np.mean(heldout.argmax(axis=1) == data.labels) < 0.65


def ripple(rate, scale):
    """Tones whose log amplitudes are a wave that travels across the mel scale."""
    rng, time = np.random.default_rng(0), np.arange(32000) / 16000
    tones = np.arange(30, 7990, 20.0)[:, None]
    place = (to_mel(tones) - to_mel(20)) / (to_mel(8000) - to_mel(20))
    envelopes = np.exp(1.5 * np.sin(2 * np.pi * (rate * time + scale * place)))
    waves = np.sin(2 * np.pi * (tones * time + rng.random(tones.shape)))
    return (1e-3 * (envelopes * waves).sum(axis=0)).astype(np.float32)


@pytest.mark.parametrize(("rate", "scale"), [(4, 4), (4, -4), (16, 8), (8, 0)])
def test_a_planted_ripple_peaks_in_its_own_filter(rate, scale):
    filters = [
        (r, s) for r in RATES for s in sorted({*SCALES, *(-s for s in SCALES)}) if r or s >= 0
    ]
    means = Modulation().extract(ripple(rate, scale)).reshape(2, len(filters), REGIONS)[0]
    assert filters[1 + means[1:].mean(axis=1).argmax()] == (rate, scale)


def test_modulation_ignores_the_level():
    clip = ripple(4, 4)
    assert Modulation().extract(clip / 10) == pytest.approx(Modulation().extract(clip), abs=1e-3)


def test_the_parts_of_a_vector_make_it_up():
    parts = [Part(number=number, of=3).extract(np.arange(10)) for number in (1, 2, 3)]
    assert [part.tolist() for part in parts] == [[0, 1, 2], [3, 4, 5], [6, 7, 8, 9]]
    with pytest.raises(UserError, match="cannot be cut"):
        Part(of=3).extract(np.arange(2))
    with pytest.raises(UserError, match="no part 4 of 3"):
        graph.entry("x", {"kind": "part", "number": 4})


@pytest.mark.parametrize("system", ["best_classic", "best", "best_large"])
def test_the_best_systems_hear_levelled_audio_and_the_papers_raw(system):
    both = conf.load([ROOT / "conf/cold.yaml", ROOT / f"conf/{system}.yaml"]).graph

    def listeners(name):
        return {
            key for key, entry in graph.ancestry(both, [name]).items() if "audio" in entry.inputs
        }

    assert listeners(system) - {"slow", "fast", "coded"} == {"levelled"}
    assert "levelled" not in listeners("both") | listeners("baseline_svm")
