import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraling.errors import UserError
from paraling.experiment import catalog, conf
from paraling.io import yamlfile
from recipe import ROOT

CONF = ROOT / "conf"
TASKS = "addressee", "cold", "snoring"


def overlaid(tmp_path, *contents, task="cold"):
    paths = [tmp_path / f"{k}.yaml" for k in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return conf.load([CONF / f"{task}.yaml", *paths])


@pytest.mark.parametrize(("task", "rows"), [("addressee", 27), ("cold", 27), ("snoring", 9)])
def test_every_row_of_the_aholab_table_is_a_system_with_its_published_figure(task, rows):
    recipe = conf.load([CONF / f"{task}.yaml"])
    table = [name for name in recipe.systems if re.match("gmm_|cos_|early_|late_", name)]
    assert len(table) == rows
    assert set(table) <= set(recipe.published) <= {*recipe.systems, "baseline"}
    assert recipe.graph["aholab"] == recipe.graph[table[-1]]
    for name in table:
        named = set(re.split("[_+]", name)) - {"gmm", "cos", "early", "late"}
        assert named == {given.rpartition("_")[2] for given in recipe.graph[name].inputs}


@pytest.mark.parametrize("path", sorted(CONF.glob("ablations/*.yaml")), ids=lambda path: path.stem)
def test_each_ablation_changes_the_recipes_that_it_names(path):
    comment = path.read_text().splitlines()[0]
    for task in [task for task in TASKS if task in comment] or TASKS:
        recipe = CONF / f"{task}.yaml"
        assert conf.load([recipe, path]).describe() != conf.load([recipe]).describe()


def test_overlays_are_laid_in_order_and_a_nodes_own_setting_beats_a_default(tmp_path):
    first = "seed: 3\ndefaults: {gmm: {components: 8}}\nsystems: {gmm_rps: {components: 2}}"
    loaded = overlaid(tmp_path, first, "seed: 4\nsystems: {compare_dnn: null}")
    assert loaded.options.seed == 4
    assert [loaded.graph[name].node.components for name in ("gmm_mfcc", "gmm_rps")] == [8, 2]
    assert "compare_dnn" not in loaded.systems


def test_an_empty_section_changes_nothing(tmp_path):
    assert overlaid(tmp_path, "nodes:\n  # thresh: {}\nsystems:") == overlaid(tmp_path)


def test_a_conf_without_systems_is_refused():
    with pytest.raises(UserError, match="no system"):
        conf.load([CONF / "feats/mfcc.yaml"]).select("")


def test_an_include_does_not_undo_an_earlier_overlay(tmp_path):
    loaded = overlaid(tmp_path, "nodes: {compare: {kind: llfpc}}", "include: [feats/compare.yaml]")
    assert loaded.graph["compare"].kind == "llfpc"


def test_the_recorded_settings_are_a_conf_that_gives_themselves(tmp_path):
    for task in TASKS:
        described = conf.load([CONF / f"{task}.yaml", CONF / "baseline.yaml"]).describe()
        yamlfile.write(tmp_path / "conf.yaml", described)
        assert conf.load([tmp_path / "conf.yaml"]).describe() == described


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_conf_as_windows_saves_it_keeps_text_as_text(tmp_path, encoding):
    text = "# é\r\npositive: NO\r\nseed: 010\r\nsystems:\r\n  baseline_svm: {costs: [1e-3]}\r\n"
    loaded = overlaid(tmp_path, text.encode(encoding))
    assert (loaded.options.positive, loaded.options.seed) == ("NO", 10)
    assert loaded.graph["baseline_svm"].node.costs == (0.001,)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(60))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("sead: 1", "'seed'"),
        ("seed: one", "'seed' cannot be 'one'"),
        ("seed: 1\nseed: 2", "set twice"),
        ("systems:\n  gmm_rps:\n    # components: 2", "'gmm_rps' has no value"),
        ("nodes:\n  frame_dnn:\n    folds:", "'folds' has no value"),
        ("seed:1", "space after each colon"),
        ("nodes:\n\tthresh: {}", "not valid YAML"),
        ("nodes: {thresh: {stepsize: 1}}", "'step_size'"),
        ("nodes: {thresh: {step_size: .nan}}", "'step_size' cannot be"),
        ("nodes: {tresh: {step_size: 1}}", "'thresh'"),
        ("nodes: {x: {kind: mfc}}", "'mfcc'"),
        ("nodes: {x: {kind: MFCC}}", "nearest valid one is 'mfcc'"),
        ("nodes: {szeged: {divisions: 2}}", "stands under 'systems'"),
        ("nodes: {frame_dnn: {context: 4}}", "odd"),
        ("nodes: {thresh: {inputs: [frame_dn]}}", "'frame_dnn'"),
        ("nodes: {thresh: {inputs: [compare]}}", "takes [frames]"),
        ("nodes: {frame_dnn: {inputs: [frame_dnn]}}", "feed each other"),
        ("nodes: {../x: {kind: mfcc}}", "cannot name a node"),
        ("systems: {x: {kind: mfcc}}", "yields no scores"),
        ("systems: {log: {kind: e2e}}", "is taken"),
        ("defaults: {gmn: {components: 2}}", "'gmm'"),
        ("seed: !!python/object/apply:os.system [true]", "not valid YAML"),
        ("# é".encode("cp1252"), "Save it as UTF-8"),
        pytest.param(BOMB, "limit", id="aliases"),
        pytest.param("a: &a [*a]", "limit", id="loop"),
        pytest.param("a: " + "[" * 100_000, "limit", id="nesting"),
        pytest.param("#" * 300_000, "limit", id="size"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(tmp_path, content, expected):
    with pytest.raises(UserError, match=re.escape(expected)):
        overlaid(tmp_path, content)


WORDS = "nodes systems defaults published seed kind inputs thresh svm szeged costs audio null 1"
WORD = st.sampled_from(WORDS.split())
TREES = st.recursive(WORD | st.none(), lambda s: st.lists(s) | st.dictionaries(WORD, s))


@given(st.dictionaries(WORD, TREES, max_size=2))
def test_any_tree_loads_or_is_refused(tmp_path_factory, tree):
    path = tmp_path_factory.getbasetemp() / "fuzz.yaml"
    yamlfile.write(path, tree)
    try:
        assert "szeged" in conf.load([CONF / "snoring.yaml", path]).graph or "systems" in tree
    except UserError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("systems", "overlays", "implied"),
    [
        (["szeged"], [], []),
        (["best_classic"], [], ["best_classic"]),
        (["best_classic", "best"], [], ["best"]),
        (["best_classic"], ["best"], []),
        (["e2e", "best_classic"], ["speaker_norm"], ["baseline", "best_classic"]),
        (["nothing"], [], []),
    ],
)
def test_a_system_brings_the_conf_that_defines_it(systems, overlays, implied):
    paths = [ROOT / f"conf/{name}.yaml" for name in ("cold", *overlays)]
    assert [path.stem for path in catalog.with_implied(paths, systems)] == [
        "cold",
        *implied,
        *overlays,
    ]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"nodes": {"lvq": {"inputs": ["audio", "vowels", "pitch"]}}}, "must give pitch"),
        ({"systems": {"szeged": {"augment": ["slow"]}}}, "only a classifier"),
        ({"systems": {"baseline_svm": {"augment": ["mfcc"]}}}, "yields no audio"),
        ({"systems": {"cos_mfcc": {"augment": ["slow"]}}}, "cannot pass through 'ivector_mfcc'"),
        ({"sensitivity": 0.9, "specificity": 0.9}, "one threshold"),
    ],
)
def test_wiring_that_would_mislead_is_refused(changes, expected):
    slow = {"nodes": {"slow": {"kind": "perturb", "speed": 0.9}}}
    with pytest.raises(UserError, match=expected):
        conf.load([ROOT / "conf/cold.yaml", slow, changes])
