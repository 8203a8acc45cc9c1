import ast
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraling import fingerprints, splits
from paraling.corpus.records import SPLITS, Corpus, Utterance
from paraling.errors import UserError
from paraling.experiment import conf, partition, runner
from paraling.experiment.planner import code_of, make_plan
from paraling.io.audio import Source
from recipe import ROOT

COLD = conf.load([ROOT / "conf/cold.yaml"])


def corpus(speakers=12, label=lambda speaker, clip: "ab"[clip % 2], place="/a", **more):
    return Corpus(
        "made up",
        tuple(
            Utterance(
                f"{s:03}-{k}", f"{s}_{k}.wav", Source(f"{place}/{s}_{k}.wav"), f"{s:03}",
                label(s, k), SPLITS[s % 3], None, f"{s} {k}", 1.0, 16000, -20.0,
            )
            for s in range(speakers)
            for k in range(4)
        ),
        **more,
    )  # fmt: skip


def planned(data, folds=None, **more):
    parts = partition.partitions(data, folds)
    target = partition.target_of(data)
    return make_plan(COLD.graph, COLD.systems, data, parts, target, systems=COLD.systems, **more)


def test_partitions_share_their_features_and_nothing_that_learns():
    plan, _ = planned(corpus(), folds=3)
    first, second = plan.partitions["fold1"], plan.partitions["fold2"]
    shared = {name for name in first if first[name] == second[name]}
    assert shared == {n for n in first if plan.instances[first[n]].step == "extract_features"}


def test_fingerprints_ignore_paths_and_test_labels_and_jobs_never_get_those():
    plan, clips = planned(corpus())
    flipped = corpus(label=lambda s, k: "ab"[(k + (s % 3 == 2)) % 2], place="/b")
    assert planned(flipped)[0].tasks == plan.tasks
    assert not {u.id for u in flipped.utterances if u.split == "test"} & set(clips.labels)


def test_a_seed_changes_only_what_learns_and_a_label_only_what_reads_it():
    def changed(other):
        return {other.instances[t.instance].name for k, t in other.tasks.items() if k not in base}

    base = planned(corpus())[0].tasks
    assert {"ubm_mfcc", "szeged"} < changed(planned(corpus(), seed=1)[0]) - {"mfcc"}
    assert "mfcc" not in changed(planned(corpus(), seed=1)[0])
    relabelled = changed(planned(corpus(label=lambda s, k: "ab"[k % 2 or (s, k) == (3, 2)]))[0])
    assert "gmm_mfcc" in relabelled and not relabelled & {"mfcc", "ubm_mfcc", "boaw"}


@pytest.mark.parametrize(
    ("module", "edit", "outdated"),
    [
        ("errors.py", "\nHINT = 'computes nothing'\n", set()),
        ("dsp/mel.py", "\n# A comment, with a 'quote.\n\n", set()),
        ("report/notes.py", "\nX = 1\n", set()),
        ("dsp/mel.py", "\nX = '# no comment'\n", {"mfcc"}),
        ("nodes/classifiers/svm.py", "\nX = 1\n", {"svm"}),
        ("nodes/fitting.py", "\nX = 1\n", {"svm"}),
        ("io/audio.py", "\nX = 1\n", {"mfcc", "svm"}),
    ],
)
def test_an_edit_outdates_just_the_kinds_that_it_can_change(
    module, edit, outdated, tmp_path, monkeypatch
):
    def codes():
        return {kind: code_of.__wrapped__(kind, kind == "svm") for kind in ("mfcc", "svm")}

    before, skipped = codes(), shutil.ignore_patterns("__pycache__")
    library = shutil.copytree(ROOT / "steps/libs", tmp_path / "libs", ignore=skipped)
    with (library / "paraling" / module).open("a") as source:
        source.write(edit)
    monkeypatch.setattr(fingerprints, "_LIBS", library)
    assert {kind for kind, code in codes().items() if code != before[kind]} == outdated


def test_dropping_comments_changes_no_modules_meaning():
    for path in ROOT.glob("steps/libs/paraling/**/*.py"):
        text = path.read_text()
        assert ast.dump(ast.parse(fingerprints.bare(text))) == ast.dump(ast.parse(text)), path


def test_the_library_imports_itself_only_in_the_form_that_fingerprints_follow():
    for path in ROOT.glob("steps/libs/paraling/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                assert not any(alias.name.startswith("paraling") for alias in node.names), path
            assert not getattr(node, "level", 0), path


def test_each_step_needs_at_most_two_arrays_and_no_task_runs_before_its_inputs():
    plan, _ = planned(corpus(), folds=3)
    for step in {instance.step for instance in plan.instances.values()}:
        tasks = [k for k in plan.tasks_of(plan.wanted) if _step(plan, k) == step]
        arrays, pending = runner.waves(plan, tasks), set(tasks)
        assert len(arrays) <= 2
        for groups in arrays:
            for group in groups:
                for k, task in enumerate(group):
                    assert pending & set(plan.needs(task)) <= set(group[:k])
            pending -= {task for group in groups for task in group}
        assert not pending


def _step(plan, task):
    return plan.instances[plan.tasks[task].instance].step


@given(st.integers(9, 30), st.integers(3, 9), st.booleans())
def test_folds_test_each_clip_once_and_share_no_speaker(speakers, folds, one_label_each):
    data = corpus(speakers, lambda s, k: "abc"[(s if one_label_each else k) % 3])
    *tested, final = partition.partitions(data, folds)
    assert sorted(u.id for p in tested for u in p.test) == [u.id for u in data.utterances]
    assert final.final and len(final.train + final.dev) == len(data.utterances)
    for p in tested:
        sides = [{u.speaker for u in side} for side in (p.train, p.dev, p.test)]
        assert sum(map(len, sides)) == speakers
        assert {u.label for u in p.train} == set("abc")
        # With three speakers to a class, train may need the fold that would complete dev.
        assert {u.label for u in p.dev} == set("abc") or (one_label_each and speakers < 12)
        assert 5 * len(p.dev) >= len(p.train + p.dev)


def test_as_many_folds_as_speakers_leaves_one_out():
    *tested, _ = partition.partitions(corpus(), 12)
    assert [len({u.speaker for u in p.test}) for p in tested] == [1] * 12


def test_a_fold_column_is_used_if_it_has_that_many_values():
    data = corpus()
    clips = tuple(replace(u, fold=str(9 + int(u.speaker) // 4)) for u in data.utterances)
    first = partition.partitions(replace(data, utterances=clips), 3)[0]
    assert [{u.fold for u in side} for side in (first.test, first.dev)] == [{"9"}, {"10"}]
    mixed = (replace(clips[0], fold="10"), *clips[1:])
    with pytest.raises(UserError, match="more than one fold: 000"):
        partition.partitions(replace(data, utterances=mixed), 3)


@pytest.mark.parametrize(
    ("data", "folds", "expected"),
    [
        (corpus(), 13, "needs 13 speakers"),
        (corpus(3, lambda s, k: "ab"[s - 1 if s else k % 2]), 3, "' has 2 speakers"),
        (corpus(speakers_known=False), 3, "--no-speakers"),
        (corpus(label=lambda s, k: "ab"[s == 0]), 3, "at least 2 speakers"),
    ],
)
def test_folds_that_cannot_be_made_are_refused(data, folds, expected):
    with pytest.raises(UserError, match=expected):
        partition.partitions(data, folds)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 9)), min_size=1), st.integers(2, 5))
def test_inner_folds_share_no_speaker_and_keep_every_class_to_fit_on(clips, most):
    labels, speakers = np.array(clips).T
    pairs = splits.inner_folds(labels, speakers, most, np.random.default_rng(0))
    for fit, hold in pairs:
        assert len(hold) and not set(speakers[fit]) & set(speakers[hold])
        assert set(labels[fit]) == set(labels)
    assert sorted(i for _, hold in pairs for i in hold) in ([], list(range(len(clips))))
