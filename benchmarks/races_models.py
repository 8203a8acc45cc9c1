"""GMMs and i-vectors beside Kaldi's programs and scikit-learn.

Every side reads the same ark of synthetic frames, starts from the same mixture and uses one
thread. Kaldi's Gaussian selection is paid for once in a race, however many iterations use it.
"""

import subprocess
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import sklearn
from scipy.signal import lfilter
from sklearn.mixture import GaussianMixture

from benchmarks.race import Race
from paraling.arrays import Array, State
from paraling.io import ark
from paraling.learn import backend, gmm
from paraling.learn.frames import Scaler, sample, survey
from paraling.nodes.classifiers.gmm import ClassGmms
from paraling.nodes.examples import Examples, Rows
from paraling.nodes.transforms.ivector import Ivector
from paraling.nodes.transforms.ubm import Ubm
from paraling.targets import Classes

CLIPS = (80, 400)
FRAMES, VALUES = 200, 39

EM_ITERATIONS, SELECTED = 4, 30
"""The usual iterations and Gaussians per frame of Kaldi's recipes for a diagonal UBM."""


class Table(Rows):
    """Clips in ``folder/feats.ark``, read at each access."""

    def __init__(self, folder: Path, clips: Sequence[Array]) -> None:
        items = ((f"clip{number:06}", clip) for number, clip in enumerate(clips))
        offsets = ark.write(folder / "feats.ark", items)
        super().__init__(partial(ark.read, folder / "feats.ark"), list(offsets.values()))
        self.folder = folder

    def examples(self, *models: State) -> Examples:
        zeros = np.zeros(len(self), dtype=np.int64)
        return Examples((self,), zeros, zeros, zeros > 0, Classes.numbered(1), models=models)


def races(work: Path, kaldi: Path) -> Iterator[Race]:
    """EM and scoring with 1024 Gaussians, and 50-dimensional i-vectors from 256."""
    for count in CLIPS:
        folder = work / f"models{count}"
        folder.mkdir(parents=True, exist_ok=True)
        table = Table(folder, synthetic_clips(count))
        size = f"{count} clips, {count * FRAMES} frames of {VALUES}"
        yield from gmm_races(table, size, kaldi)
        yield from ivector_races(table, size, kaldi)


def synthetic_clips(count: int) -> list[Array]:
    """Smooth, noisy paths on a curved surface, shifted for each clip, as cepstra roughly are."""
    rng = np.random.default_rng(0)
    paths = lfilter([0.44], [1, -0.9], rng.normal(size=(count, FRAMES, 8)), axis=1)
    clips = np.tanh(paths @ rng.normal(size=(8, VALUES)) / 2)
    clips += 0.6 * rng.normal(size=clips.shape) + 0.3 * rng.normal(size=(count, 1, VALUES))
    return list((clips * np.geomspace(20, 1, VALUES)).astype(np.float32))


def gmm_races(table: Table, size: str, kaldi: Path) -> Iterator[Race]:
    state = shared_mixture(table, 1024, "gmm0", kaldi)
    node = ClassGmms()

    def train() -> object:
        scaler, lengths = survey(table)
        frames = sample(table, lengths, scaler, node.max_frames, np.random.default_rng(0))
        (start,) = gmm.unpack(state)
        return gmm.refine(start, frames, EM_ITERATIONS, node.variance_floor, backend.Backend())

    def kaldi_train(*options: str) -> Iterator[str]:
        for i in range(EM_ITERATIONS):
            yield f"gmm-global-acc-stats {' '.join(options)} gmm{i} ark:feats.ark sums"
            yield f"gmm-global-est --remove-low-count-gaussians=false gmm{i} sums gmm{i + 1}"

    start = unscaled(state)
    peer = GaussianMixture(len(start), covariance_type="diag")

    def reset_peer() -> None:
        # In float32, which is the faster.
        peer.weights_ = start.weights.astype(np.float32)
        peer.means_ = start.means.astype(np.float32)
        peer.precisions_cholesky_ = (start.variances**-0.5).astype(np.float32)

    def peer_train() -> object:
        reset_peer()
        # Its own steps, since fit adds a start and an E-step that the other sides do not make.
        frames = np.concatenate(list(table))
        for _ in range(EM_ITERATIONS):
            peer._m_step(frames, peer._e_step(frames)[1])
        return peer

    def peer_score() -> object:
        reset_peer()
        with sklearn.config_context(assume_finite=True):
            return [peer.score(clip) for clip in table]

    def peer_score_at_once() -> object:
        reset_peer()
        return peer.score_samples(np.concatenate(list(table))).reshape(-1, FRAMES).mean(axis=1)

    select = f"gmm-gselect --n={SELECTED} gmm0 ark:feats.ark ark:selected"
    selected = "--gselect=ark:selected"
    score = "gmm-global-get-frame-likes --average=true {} gmm0 ark:feats.ark ark:scores"
    yield Race(
        f"GMM-1024: {EM_ITERATIONS} EM iterations",
        size,
        train,
        {
            "Kaldi": lambda: run(kaldi, table, *kaldi_train()),
            "Kaldi with selection": lambda: run(kaldi, table, select, *kaldi_train(selected)),
            "scikit-learn": peer_train,
        },
    )
    yield Race(
        "GMM-1024: scoring",
        size,
        lambda: node.score(state, table),
        {
            "Kaldi": lambda: run(kaldi, table, score.format("")),
            "Kaldi with selection": lambda: run(kaldi, table, select, score.format(selected)),
            "scikit-learn": peer_score,
            "scikit-learn, all clips at once": peer_score_at_once,
        },
    )


def ivector_races(table: Table, size: str, kaldi: Path) -> Iterator[Race]:
    node, data = Ivector(), table.examples(shared_mixture(table, 256, "ubm", kaldi))

    def train() -> State:
        return node.fit(data, np.random.default_rng(0)).state

    # Kaldi does no more than we do: it keeps the UBM's variances and skips its diagnostics.
    posteriors = "gmm-global-get-post --n=20 --min-post=0.025 ubm ark:feats.ark ark:posteriors"
    training = [
        posteriors,
        "gmm-global-to-fgmm ubm full",
        f"ivector-extractor-init --ivector-dim={node.dim} --use-weights=false full extractor",
        *node.iterations
        * [
            "ivector-extractor-acc-stats --num-threads=1 --update-variances=false "
            "--compute-auxf=false extractor ark:feats.ark ark:posteriors sums",
            "ivector-extractor-est --num-threads=1 extractor sums extractor",
        ],
    ]
    extract = (
        "ivector-extract --num-threads=1 --compute-objf-change=false "
        "extractor ark:feats.ark ark:posteriors ark:ivectors"
    )
    state = train()
    run(kaldi, table, *training[:5])  # So that the second race does not need the first.
    yield Race("i-vectors: training", size, train, {"Kaldi": lambda: run(kaldi, table, *training)})
    yield Race(
        "i-vectors: extraction",
        size,
        lambda: node.apply(state, table),
        {"Kaldi": lambda: run(kaldi, table, posteriors, extract)},
    )


def shared_mixture(table: Table, components: int, name: str, kaldi: Path) -> State:
    """A mixture of the table's frames, as our state and as Kaldi's file ``name``."""
    node = Ubm(sizes=(components,), iterations=2, frames_per_component=1)
    state = node.fit(table.examples(), np.random.default_rng(0)).state
    (table.folder / "text").write_text(kaldi_text(unscaled(state)))
    run(kaldi, table, f"gmm-global-copy text {name}")
    return state


def unscaled(state: State) -> gmm.Gmm:
    """The state's one mixture, over frames as they are in the ark."""
    (mixture,), scaler = gmm.unpack(state), Scaler.load(state)
    means = scaler.centre + mixture.means / scaler.gain
    return gmm.Gmm(mixture.weights, means, mixture.variances / scaler.gain**2)


def kaldi_text(mixture: gmm.Gmm) -> str:
    """A mixture in Kaldi's text form."""
    return (
        f"<DiagGMM> <WEIGHTS> {bracketed(mixture.weights)}"
        f"<MEANS_INVVARS> {bracketed(mixture.means / mixture.variances)}"
        f"<INV_VARS> {bracketed(1 / mixture.variances)}</DiagGMM>\n"
    )


def bracketed(array: Array) -> str:
    """A vector or a matrix in Kaldi's text form."""
    rows = (" ".join(map(str, row)) for row in np.atleast_2d(array).tolist())
    return "[ " + "\n".join(rows) + " ]\n"


def run(kaldi: Path, table: Table, *commands: str) -> None:
    """Run Kaldi's programs in the table's folder."""
    for program, *arguments in map(str.split, commands):
        command = [str(kaldi.resolve() / program), *arguments]
        subprocess.run(command, cwd=table.folder, check=True, capture_output=True)
