import pytest

from trialvec.runtime.errors import UserError
from trialvec_workflows.bundled import EXPERIMENTS
from trialvec_workflows.plan.experiments import load, pathless
from trialvec_workflows.plan.resolve import locations


def one(name, *options):
    return load(str(name), options).experiments[""]


@pytest.mark.parametrize("path", sorted(EXPERIMENTS.glob("*.yaml")), ids=lambda path: path.stem)
def test_every_named_experiment_is_valid(path):
    assert load(path.stem).name == path.stem


def test_the_protocol_sets_the_defaults():
    strict, published = one("race-fasttext"), one("race-fasttext", "protocol=published")
    assert (strict.seeds.embedding, len(strict.arms)) == (5, 5)
    assert (published.seeds.embedding, published.seeds.estimator) == (1, 5)
    assert published.arms == ("none", "neutral", "weighted")
    assert [len(strict.estimators_for(outcome)) for outcome in ("los", "readmission")] == [8, 9]


def test_paths_are_relative_to_the_file_or_else_to_where_the_command_runs(tmp_path, monkeypatch):
    (tmp_path / "studies").mkdir()
    file = tmp_path / "studies" / "mine.yaml"
    file.write_text("extends: race-fasttext\ntrials: {path: aact.zip}\nrecords: {path: 's3://b/mimic'}")
    monkeypatch.chdir(tmp_path)
    found = one(file, "documents.path=2024")
    assert found.name == "mine"
    assert found.trials.path == str(tmp_path / "studies" / "aact.zip")
    assert found.documents.path == str(tmp_path / "2024")
    assert found.records.path == "s3://b/mimic"
    assert str(found.trials.until) == "2022-01-01"


@pytest.mark.parametrize("typed", ["[los, readmission]", "los,readmission", "LOS, Readmission,los"])
def test_lists_as_people_type_them(typed):
    assert one("demo", f"outcomes={typed}").outcomes == ("los", "readmission")


@pytest.mark.parametrize("typed", ["[Female, black]", "black+female", "female, black"])
def test_an_intersection_has_one_name(typed):
    found = one("demo", f"group={typed}")
    assert (found.group, found.reference, found.attribute) == ("black+female", "white+male", "race+sex")


def test_each_part_has_its_own_reference_and_policy():
    found = one("black-women-combined", "reference=[asian, female]").weightings
    assert [(group, reference, policy.measure) for group, reference, policy in found] == [
        ("black", "asian", "ratio"),
        ("female", "male", "count"),
    ]


@pytest.mark.parametrize("name", ["hispanic", "older", "black-women", "black-women-combined"])
def test_the_docs_show_each_groups_short_file(name):
    text = (EXPERIMENTS / f"{name}.yaml").read_text()
    assert len(text.splitlines()) < 15
    assert text in (EXPERIMENTS.parent / "docs" / "groups.md").read_text()


def test_the_reference_follows_the_group():
    assert one("demo", "group=female").reference == "male"
    assert one("race-fasttext", "group=hispanic").reference == "not_hispanic"


def test_exponents_are_numbers_and_any_file_name_will_do(tmp_path):
    (tmp_path / "study (1).yaml").write_text("estimators: [{name: LinearSVC, grid: {C: [1e-3, 2.5E2]}}]")
    found = one(tmp_path / "study (1).yaml")
    assert (found.name, found.estimators[0].grid) == ("study-1", {"C": [0.001, 250]})


def test_a_file_from_windows(tmp_path):
    (tmp_path / "a.yaml").write_bytes("\ufeffextends: demo\r\nprotocol: Published\r\n".encode())
    assert one(tmp_path / "a.yaml").protocol == "published"


def test_included_experiments_take_the_including_files_keys_and_the_options(tmp_path):
    (tmp_path / "both.yaml").write_text("include: [demo, race-fasttext]\nseeds: {embedding: 2}")
    study = load(str(tmp_path / "both.yaml"), ["seeds.estimator=7"])
    seeds = {
        name: (found.seeds.embedding, found.seeds.estimator) for name, found in study.experiments.items()
    }
    assert seeds == {"demo": (2, 7), "race-fasttext": (2, 7)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("outcome: [los]", "unknown key 'outcome'; did you mean 'outcomes'?"),
        ("seeds: {embeding: 3}", "seeds: unknown key 'embeding'; did you mean 'embedding'?"),
        ("arms: [nuetral]", "did you mean 'neutral'?"),
        ("arms: []", "arms: "),
        ("seeds: {embedding: 0}", "seeds.embedding: "),
        ("estimators: [LinearSVM]", "did you mean 'LinearSV"),
        ("estimators: [LinearSVC, linearsvc]", "'LinearSVC' is listed twice"),
        ("estimators: [{name: mine, class: a.B}]", "estimators.0.kind: Field required"),
        ("primary: {los: {metric: auroc}}", "primary.los.metric: 'auroc' is not one for regression"),
        ("primary: {LOS: {margin: 0}}", "margin: Input should be greater than 0"),
        ("group: black\nreference: male", "reference: name a group of race"),
        ("policy: {steps: [{up_to: 2, repeats: 1}, {up_to: 1, repeats: 2}, {repeats: 3}]}", "must rise"),
        ("policy: {steps: [{up_to: 2, repeats: 1}]}", "the last has neither"),
        ("group: [black, women]", "group: 'women' is not known"),
        ("group: [black, white]", "one group of each attribute"),
        ("group: [black, female]\nreference: white", "reference: name a group of race+sex"),
        ("intersection: embeddings", "needs a group of parts"),
        ("group: [black, female]\npolicies: {female: {}}", "policies.female: name a part"),
        ("outcomes: []", "set concepts to true"),
        ("prevalence: {path: shares.csv}", "set concepts to true"),
        ("policy: {measure: count}", "give edges in people"),
        ("policy: {scale: 15}", "set policy.rule"),
        ("trials: {until: 01/02/2022}", "trials.until: "),
        ("trials: {until: 2022}", "trials.until: "),
        ("trials: {until: 2022-13-01}", "month must be in 1..12"),
        ("arms: [none]\narms: [neutral]", "line 2: 'arms' is given twice"),
        ("arms: [none", "line 1: "),
        ("- los", "must hold keys and values"),
        ("extends: dem", "did you mean 'demo'?"),
        ("a: &a [1]\nb: [*a, *a]", "line 2: aliases"),
        ("a: " + "[" * 5000, "nested over 20 deep"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(UserError) as raised:
        load(str(tmp_path / "mine.yaml"))
    assert message in str(raised.value)


def test_files_that_extend_each_other(tmp_path):
    (tmp_path / "a.yaml").write_text("extends: b.yaml")
    (tmp_path / "b.yaml").write_text("extends: a.yaml")
    with pytest.raises(UserError, match="extends or includes itself"):
        load(str(tmp_path / "a.yaml"))


def test_paths_and_dates_as_typed_on_windows(tmp_path):
    text = "records:\r\n  path: export\\tables\r\ncohort:\r\n  test_from: 2020/1/31\r\n"
    (tmp_path / "e.yaml").write_text(text, "utf-16", newline="")
    (experiment,) = load(str(tmp_path / "e.yaml")).experiments.values()
    assert experiment.records.path == str(tmp_path.resolve() / "export" / "tables")
    assert str(experiment.cohort.test_from) == "2020-01-31"
    (tmp_path / "e.yaml").write_text('records: {path: "C:\\Users"}')
    with pytest.raises(UserError, match="in single quotes"):
        load(str(tmp_path / "e.yaml"))


EVERY_PATH = """
extends: demo-bert
trials: {path: a}
documents: {path: b, links: c}
records: {path: d}
vocabulary: {path: e}
bert: {path: f}
estimators: [LinearSVC, {name: mine, class: g.Mine, kind: regression, file: g.py}]
"""


def test_every_path_is_anchored_given_a_role_and_left_out_of_keys(tmp_path):
    (tmp_path / "e.yaml").write_text(EVERY_PATH)
    found = one(tmp_path / "e.yaml")
    names = {"trials": "a", "documents": "b", "links": "c", "records": "d", "vocabulary": "e", "model": "f"}
    assert locations(found) == {
        role: str(tmp_path / name) for role, name in (names | {"estimators.mine": "g.py"}).items()
    }
    assert str(tmp_path) not in str(pathless(found.model_dump()))


@pytest.mark.parametrize("key", ["records.path", "documents.links", "prevalence.path", "bert.path"])
@pytest.mark.parametrize("typed", ["gs://b/x", "https://127.0.0.1/x.csv", "s3:/b/x", "~nobody-here/x"])
def test_a_path_that_is_neither_local_nor_on_s3_is_refused(key, typed):
    with pytest.raises(UserError, match=f"^{key}: '{typed}'"):
        load("demo", [f"{key}={typed}"])


@pytest.mark.parametrize(
    "text",
    [
        "extends: ~nobody-here/x.yaml",
        "include: [~nobody-here/x.yaml]",
        "estimators: [{name: a, class: a.B, kind: regression, file: ~nobody-here/a.py}]",
    ],
)
def test_an_unknown_home_folder_is_named(tmp_path, text):
    (tmp_path / "e.yaml").write_text(text)
    with pytest.raises(UserError, match="home folder that is not known"):
        load(str(tmp_path / "e.yaml"))


@pytest.mark.parametrize("typed", ["~/data/x", "~\\data\\x"])
def test_a_path_may_begin_at_home(tmp_path, monkeypatch, typed):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert one("demo", f"trials.path={typed}").trials.path == str(tmp_path / "data/x")


@pytest.mark.parametrize(
    ("keys", "file"),
    [
        ("class: mine.Same", "mine.py"),
        ("class: models.other.Same", "models/other.py"),
        ("class: mine.Same, file: models/other.py", "models/other.py"),
        ("class: mine.Same, file: null", None),
        ("class: sklearn.svm.SVC", None),
    ],
)
def test_which_file_holds_a_class(tmp_path, keys, file):
    (tmp_path / "models").mkdir()
    (tmp_path / "mine.py").touch()
    (tmp_path / "models/other.py").touch()
    (tmp_path / "own.yaml").write_text(f"estimators: [{{name: same, kind: classification, {keys}}}]")
    (estimator,) = load(str(tmp_path / "own.yaml")).experiments[""].estimators
    assert estimator.file == (file and str(tmp_path.resolve() / file))
