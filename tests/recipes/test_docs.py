"""The manual's commands, run as printed in a copy of the clone."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from recipe import ROOT, call, follow, guides_corpus, read_tsv, results

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_manuals_commands_work(rows, tmp_path):
    for part in "steps", "utils", "local", "conf", "docs", "egs":
        skipped = shutil.ignore_patterns("data", "exp", "demo_corpus")
        shutil.copytree(ROOT / part, tmp_path / part, symlinks=True, ignore=skipped)
    for name in "path.sh", "cmd.sh":
        shutil.copy(ROOT / name, tmp_path)
    table = guides_corpus(rows, tmp_path)
    for page in "guide.md", "recipes.md", "steps.md", "extending.md":
        follow(page, tmp_path, lambda *words: call(words, cwd=tmp_path), sys.executable)
    assert len(read_tsv(tmp_path / "predictions.tsv")) == len(table)
    assert ("mine", "test") in results(tmp_path / "my/exp/mine")
    assert (tmp_path / "my/fused/scores.scp").exists()


def test_the_conf_reference_is_current():
    assert call([ROOT / "docs/make_reference.py"]).stdout == (ROOT / "docs/kinds.md").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()):
        assert Path(page.parent, target).exists(), target
