"""A speaker's cross-fitted scores owe nothing to their labels, whatever the kinds do."""

from dataclasses import replace

import numpy as np
import pytest

from examples import planted
from paraling.metrics import uar
from paraling.nodes import fitting
from paraling.nodes.base import Fitted, Trainable
from paraling.nodes.classifiers.cosine import Cosine
from paraling.nodes.classifiers.kernel_ridge import KernelRidge
from paraling.nodes.fitting import Input, Material
from paraling.nodes.fusion.linear_fusion import LinearFusion
from paraling.nodes.fusion.vote import Vote


class Cheat(Trainable):
    """A careless kind, which remembers the label of every clip that it is given."""

    step, takes, yields = "train_classifiers", ("vector",), "scores"

    def fit(self, data, rng):
        state = {"vectors": np.array(list(data.inputs[0])), "labels": data.labels}
        return Fitted(state, heldout=dict(enumerate(self.apply(state, *data.inputs))))

    def apply(self, state, vectors):
        distances = np.square(np.array(list(vectors))[:, None] - state["vectors"]).sum(axis=2)
        return 0.1 + 0.8 * np.eye(2)[state["labels"][distances.argmin(axis=1)]]


def problem(views, clips=120, speakers=30, gap=0.5, seed=0):
    data = planted(["vector"] * views, clips=clips, speakers=speakers, gap=gap, seed=seed)
    ids = [f"{k:03}" for k in range(clips)]
    train, dev = ([ids[k] for k in side] for side in data.sides())
    labels, who = (dict(zip(ids, v.tolist(), strict=True)) for v in (data.labels, data.speakers))
    inputs = [Input(dict(zip(ids, view, strict=True))) for view in data.inputs]
    return inputs, Material(train, dev, labels, who, data.target)


def fit(node, inputs, material):
    return fitting.fit("x", node, inputs, (), material, 0, cross_fit=True)


def fuse(node, members, material):
    return fit(node, [Input(member.heldout, member.blind) for member in members], material)


def flipped(material, speaker):
    own = [key for key in material.dev if material.speakers[key] == speaker]
    return own, replace(material, labels=material.labels | {k: 1 - material.labels[k] for k in own})


def recall(trained, material):
    truth = np.array([material.labels[key] for key in material.dev])
    return uar(truth, np.array([trained.crossfit[key].argmax() for key in material.dev]))


@pytest.mark.parametrize(
    "member",
    [
        Cosine(),
        KernelRidge(),
        KernelRidge(tune="folds"),
        KernelRidge(tune="folds", folds=3),
        Cheat(),
    ],
    ids=["cosine", "dev", "folds", "other folds", "cheat"],
)
def test_flipping_a_speakers_labels_moves_others_scores_and_not_their_own(member):
    def systems(material):
        members = [fit(member, [view], material) for view in inputs]
        first = fuse(LinearFusion(), members, material)
        return [*members, first, fuse(LinearFusion(), [first, members[0]], material)]

    inputs, material = problem(2)
    own, changed = flipped(material, 25)
    for before, after in zip(systems(material), systems(changed), strict=True):
        same = {key for key in material.dev if (before.crossfit[key] == after.crossfit[key]).all()}
        assert set(own) <= same
    assert same != set(material.dev)


def test_a_kind_that_memorises_dev_is_ranked_at_chance():
    inputs, material = problem(1, clips=600, gap=0)
    trained = fit(Cheat(), inputs, material)
    assert all(trained.heldout[key].argmax() == material.labels[key] for key in material.dev)
    assert recall(trained, material) < 0.58


def test_choosing_again_from_the_scores_equals_fitting_again():
    inputs, material = problem(1)
    quick = fit(Cosine(), inputs, material)
    (view,) = inputs
    slow = fit(Cosine(), [Input(view.table, [view.table] * 5)], material)
    for key in material.dev:
        assert quick.crossfit[key] == pytest.approx(slow.crossfit[key], abs=1e-5)


def test_a_vote_of_many_noise_members_is_ranked_at_chance():
    flattered, honest = [], []
    for seed in range(8):
        inputs, material = problem(10, clips=180, gap=0, seed=seed)
        voted = fuse(Vote(), [fit(Cosine(), [view], material) for view in inputs], material)
        honest.append(recall(voted, material))
        flattered.append(recall(replace(voted, crossfit=voted.shown["dev"]), material))
    assert np.mean(flattered) > 0.6 and np.mean(honest) < 0.53


def test_without_speakers_no_dev_label_is_used_at_all():
    inputs, material = problem(2)
    unknown = replace(material, speakers={})
    other = replace(unknown, labels=unknown.labels | {k: int(k) // 2 % 2 for k in unknown.dev})
    first, second = (
        fuse(LinearFusion(), [fit(Cosine(), [view], given) for view in inputs], given).crossfit
        for given in (unknown, other)
    )
    assert all((first[key] == second[key]).all() for key in unknown.dev)


def test_copies_are_trained_on_and_never_scored_or_shown_to_their_own_speakers_model():
    inputs, material = problem(1, gap=0)
    (view,), node = inputs, KernelRidge(tune="folds", penalties=(1e-3,))
    plain = fit(node, inputs, material)
    # An exact copy would give away its clip's label, were it ever on the training side.
    copied = fit(node, [replace(view, copies=[view.table, view.table])], material)
    assert copied.heldout.keys() == plain.heldout.keys()
    assert np.mean([copied.heldout[k].argmax() == v for k, v in material.labels.items()]) < 0.65


def test_copies_teach_what_the_clips_alone_cannot():
    def marked(seed):
        (view,), material = problem(1, gap=0, seed=seed)
        mark = {key: 4 * label * np.eye(8)[7] for key, label in material.labels.items()}
        return view, material, {key: view.table[key] + mark[key] for key in mark}

    def recall_on_marked(copies):
        state = fit(node, [replace(view, copies=copies)], material).state
        decisions = node.apply(state, list(marked(1)[2].values())).argmax(axis=1)
        return uar(np.array(list(material.labels.values())), decisions)

    node, (view, material, copy) = KernelRidge(penalties=(1.0,)), marked(0)
    assert recall_on_marked([copy]) > 0.75 > recall_on_marked([])
