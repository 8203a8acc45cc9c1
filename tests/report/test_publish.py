import re
import shutil
import subprocess
from dataclasses import replace

import arff
import numpy as np
import pytest
from markdown_it import MarkdownIt

from paraling.report import markup, notes, predictions, tables
from paraling.report.publish import publish
from paraling.report.results import Results
from report.outcomes import changed, make_outcome, read_tsv, without_test_labels

AWKWARD = (
    "<script>document.title='run'</script>",
    r"_50% & $\frac{a}$ #1 ~x^2",
    'a|b *c* `d` [e](f) "g", h',
    "?",
    "咳 é\ttab",
)


def said(outcome):
    return " ".join(notes.all_notes(Results(outcome)).sentences)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    exp = tmp_path_factory.mktemp("exp")
    outcome = make_outcome(synthetic=True)
    return outcome, exp, publish(outcome, exp)


def test_results_follow_from_the_predictions(published):
    outcome, exp, text = published
    labels = {u.name: u.label for u in outcome.corpus.utterances}
    rows = read_tsv(exp / "results.tsv")
    assert " ".join(rows[0]).startswith("system split n uar acc uar_low uar_high")
    assert [(r["system"], r["split"]) for r in rows] == [
        (system.name, split) for system in outcome.systems for split in ("dev", "test")
    ]
    assert [r["tuned_on_split"] for r in rows] == list("100000")
    for row in rows[1::2]:
        decided = read_tsv(exp / row["system"] / "test" / "predictions.tsv")
        recalls = [
            np.mean([d["label"] == name for d in decided if labels[d["file"]] == name])
            for name in outcome.classes
        ]
        assert int(row["n"]) == len(decided) == 96
        assert float(row["uar"]) == pytest.approx(100 * np.mean(recalls), abs=0.01)
        assert float(row["uar_low"]) < float(row["uar"]) < float(row["uar_high"])
        assert re.search(rf"^{row['system']} .* {100 * np.mean(recalls):.1f} \[", text, re.M)


def test_synthetic_data_is_marked_everywhere(published):
    _, exp, text = published
    assert "SYNTHETIC" in text
    for name in ("RESULTS.md", "details.md", "results.tex", "report.html", "errors.html"):
        assert "SYNTHETIC" in (exp / name).read_text()
    for name in ("results.tsv", "shortcuts.tsv", "detection.tsv"):
        assert {row["synthetic"] for row in read_tsv(exp / name)} == {"1"}
    page = (exp / "report.html").read_text()
    assert page.count("SYNTHETIC DATA") == page.count("<svg") == 6
    assert len(re.findall(rb"/Type /Page\b", (exp / "figures.pdf").read_bytes())) == 6


def test_the_report_names_no_file_or_speaker(published):
    _, exp, _ = published
    private = "patient|recording_|secret|<audio"
    assert len(set(re.findall(private, (exp / "errors.html").read_text()))) == 4
    for name in ("report.html", "RESULTS.md", "details.md", "results.tex"):
        assert not re.search(private, (exp / name).read_text())


def test_publishing_again_gives_the_same_bytes(published, tmp_path):
    outcome, exp, _ = published
    publish(outcome, tmp_path)
    for path in exp.rglob("*.*"):
        assert path.read_bytes() == (tmp_path / path.relative_to(exp)).read_bytes(), path.name


def test_renaming_classes_and_speakers_changes_nothing():
    outcome = make_outcome(("a", "b", "c"), folds=True)
    names = {"a": "z", "b": "y", "c": "x"}
    renamed = changed(outcome, lambda u: {"label": names[u.label], "speaker": u.speaker[::-1]})
    by_speaker = tuple(sorted(renamed.corpus.utterances, key=lambda u: u.speaker))

    def flipped(scores):
        return {id: row[::-1] for id, row in scores.items()}

    renamed = replace(
        renamed,
        corpus=replace(renamed.corpus, utterances=by_speaker),
        classes=("x", "y", "z"),
        systems=tuple(
            replace(
                s, scores={k: flipped(v) for k, v in s.scores.items()}, crossfit=flipped(s.crossfit)
            )
            for s in outcome.systems
        ),
    )
    before, after = Results(outcome), Results(renamed)
    assert tables.results_tsv(before) == tables.results_tsv(after)
    assert before.differences == after.differences
    assert before.shortcuts == after.shortcuts


def test_ranks_follow_crossfitted_scores_and_not_test():
    outcome = make_outcome()
    baseline, strong, guess = outcome.systems
    swapped = (
        baseline,
        replace(strong, crossfit=guess.crossfit),
        replace(guess, crossfit=strong.crossfit),
    )
    results = Results(replace(outcome, systems=swapped))
    assert list(results.ranks) == ["guess", "baseline_svm", "strong"]
    assert list(results.differences) == ["guess", "baseline_svm"]


def test_hidden_test_labels(tmp_path):
    text = publish(without_test_labels(make_outcome(skills={"only": 1.0})), tmp_path)
    assert [row["split"] for row in read_tsv(tmp_path / "results.tsv")] == ["dev"]
    assert len(read_tsv(tmp_path / "only/test/predictions.tsv")) == 96
    assert "hidden" in text
    assert "Test UAR" not in text


def test_a_class_missing_from_test(tmp_path):
    outcome = changed(make_outcome(), lambda u: {"label": "cold"} if u.split == "test" else {})
    (tmp_path / "detection.tsv").write_text("from an earlier run")
    assert "test split has no clip of 'healthy'" in publish(outcome, tmp_path)
    tested = [row for row in read_tsv(tmp_path / "results.tsv") if row["split"] == "test"]
    assert [row["uar"] for row in tested] == [row["acc"] for row in tested]
    assert not (tmp_path / "detection.tsv").exists()


def test_weak_intervals_are_owned_up_to():
    assert not re.search("too few|too narrow", said(make_outcome()))
    assert "test split has too few speakers" in said(make_outcome(speakers=27))
    assert "too narrow" in said(make_outcome(speakers=90, clips=1, speakers_known=False))


@pytest.mark.parametrize(
    ("challenge", "folds", "same"),
    [("cold", False, True), ("cold", True, False), ("snoring", False, False), (None, False, False)],
)
def test_published_figures_belong_to_the_challenges_own_split(challenge, folds, same):
    results = Results(make_outcome(challenge=challenge, folds=folds))
    assert ("\t70.2\t" in tables.results_tsv(results)) == same
    table = tables.systems(results, with_papers=True)
    assert ("measured on other data" in table.header[-1]) != same
    assert table.rows[0][-1] == "– / 70.2"


def test_predictions_keep_names_and_labels_as_text(tmp_path):
    outcome = changed(
        make_outcome(AWKWARD),
        lambda u: {"name": f"{u.id} {u.label}'s {{x}}.wav", "source": replace(u.source, start=2.0)},
    )
    predictions.write(outcome, tmp_path)
    scores = outcome.systems[1].scores["test"]
    clips = sorted((u for u in outcome.corpus.utterances if u.id in scores), key=lambda u: u.name)
    expected = [[u.name, AWKWARD[scores[u.id].argmax()]] for u in clips]

    rows = read_tsv(tmp_path / "strong/test/predictions.tsv")
    assert list(rows[0]) == ["file", "label", *AWKWARD, "start", "end"]
    assert [[row["file"], row["label"]] for row in rows] == expected
    assert float(rows[0]["end"]) == pytest.approx(2 + clips[0].seconds, abs=1e-3)
    submission = arff.loads((tmp_path / "strong/test/predictions.arff").read_text())
    assert submission["attributes"][:2] == [
        ("instance_name", "STRING"),
        ("prediction", list(AWKWARD)),
    ]
    assert [row[:2] for row in submission["data"]] == expected
    numbers = [row[2:] for row in submission["data"]]
    np.testing.assert_allclose(numbers, [scores[u.id] for u in clips], atol=1e-6)


def test_markdown_keeps_labels_as_text():
    labels = [*AWKWARD, "_a_ b_c __d__", "![i](j) &amp; ~~k~~ \\"]
    source = markup.Table("t", ["a", "b"], [[label, "[1, 2]"] for label in labels]).markdown()
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(source)
    cells = [[(c.type, c.content) for c in t.children] for t in tokens if t.type == "inline"]
    assert cells[3::2] == [[("text", label.replace("\t", " "))] for label in labels]


def test_latex_keeps_labels_as_text():
    assert markup.latex(AWKWARD[1]) == (
        r"\_50\% \& \$\textbackslash{}frac\{a\}\$ \#1 \textasciitilde{}x\textasciicircum{}2"
    )
    assert markup.latex("[a]\n\n*<") == r"{[}a{]}  {*}\textless{}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles_and_fits_the_page(tmp_path):
    outcome = make_outcome(classes=AWKWARD[:3])
    long = replace(outcome.systems[0], name="late_cos_mfcc+cqcc+rps+tonnetz+contrast_gmm_mfcc+cqcc")
    publish(replace(outcome, systems=(long, *outcome.systems[1:])), tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,longtable}"
        r"\begin{document}\input{results}\end{document}"
    )
    words = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0
    assert b"in alignment" not in done.stdout
