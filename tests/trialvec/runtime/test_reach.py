"""Which edits to the source count as edits to which costly stages."""

import json

import pytest

from tests.support.upgrading import Release

pytestmark = pytest.mark.slow

WORDS, BERT = {"wordvec-train", "wordvec-extract"}, {"bert-mlm", "bert-extract"}
TRAINING, FITS = {"wordvec-train", "bert-mlm"}, {"fit", "fit-sequence"}
SHARED, JOBS = "shared/trialvec", "jobs/trialvec_jobs"
NEW = "def new():\n    return 1"

# A file, what is added to it or an old and a new text, and the stages that this could change.
EDITS = {
    "the store": (f"{SHARED}/runtime/store.py", NEW, set()),
    "errors": (f"{SHARED}/runtime/errors.py", NEW, set()),
    "the reader of files": (f"{SHARED}/io/files.py", NEW, set()),
    "the report": (f"{JOBS}/report/entry.py", NEW, set()),
    "another table": (f"{SHARED}/study/tables.py", "NEW = Table('new', {})", set()),
    "an arm": (
        f"{SHARED}/study/arms.py",
        ("ARMS = {", "ARMS = {'new': Arm('', 'control', rule='new'),"),
        set(),
    ),
    "an arm's rule": (f"{JOBS}/corpus/arms.py", NEW, set()),
    "an outcome": (
        f"{SHARED}/study/outcomes.py",
        ("OUTCOMES = {", "OUTCOMES = {'new': Outcome('', 'regression'),"),
        set(),
    ),
    "an outcome's title": (f"{SHARED}/study/outcomes.py", ("Next diagnosis", "Next disease"), set()),
    "an outcome's fields": (
        f"{SHARED}/study/outcomes.py",
        ("    title: str", "    colour: str\n    title: str"),
        set(),
    ),
    "an outcome's label": (f"{JOBS}/cohort/stays/outcomes.py", NEW, set()),
    "the number of folds": (f"{SHARED}/study/outcomes.py", ("FOLDS = 5", "FOLDS = 4"), FITS),
    "an embedding": (
        f"{SHARED}/study/embeddings.py",
        ("EMBEDDINGS = {", "EMBEDDINGS = {'new': Embedding('', _bert),"),
        set(),
    ),
    "the experiment's keys": (
        f"{SHARED}/settings/experiment.py",
        ("    bert: Bert", "    new: int\n    bert: Bert"),
        set(),
    ),
    "a colour": (f"{JOBS}/report/page/figures.py", ("#0b5fa5", "#000000"), set()),
    "another stage's summary": (f"{SHARED}/study/summaries.py", ("    called: str", "    name: str"), set()),
    "a fit's summary": (f"{SHARED}/study/summaries.py", ("training_rows: int", "training_rows: float"), FITS),
    "another method of a job": (f"{SHARED}/runtime/job.py", (").notes", ").remarks"), set()),
    "a setting's description": (f"{SHARED}/settings/embeddings.py", ("Of a vector.", "Its size."), set()),
    "the addresses of open data": (f"{SHARED}/study/open-data.toml", "[new]", set()),
    "BERT's settings": (f"{SHARED}/settings/embeddings.py", ("Field(0.15", "Field(0.2"), {"bert-mlm"}),
    "BERT's vectors": (f"{JOBS}/bert/vectors.py", NEW, {"bert-extract"}),
    "an import's effect": (f"{JOBS}/bert/vectors.py", "torch.set_default_dtype(torch.half)", BERT),
    "the pretrained files": (f"{SHARED}/study/pretrained.py", "OTHERS = ()", BERT),
    "the tokeniser's pattern": (f"{SHARED}/study/text.py", "_TOKEN = re.compile('.')", WORDS),
    "a job's corpus": (f"{SHARED}/runtime/job.py", ('validate="1:1"', "sort=True"), TRAINING),
    "a table's schema": (f"{SHARED}/study/tables.py", "PREDICTIONS.columns['x'] = 1", WORDS | BERT | FITS),
    "a lazy import": (f"{JOBS}/fit/fast/splits.py", NEW, {"fit"}),
    "the stock estimators": (f"{SHARED}/study/estimators.py", "FAST = {}", {"fit"}),
    "a module that is loaded by name": (f"{JOBS}/fit/plugin.py", NEW, {"fit"}),
    "a data file": (f"{JOBS}/wordvec/stop-words.txt", "the", WORDS),
    "a package's own module": (f"{JOBS}/sequence/__init__.py", "print()", {"fit-sequence"}),
}

# One process tries them all, and says each time which stages' digests have changed.
TRY = """
import json, pathlib, sys
from trialvec.runtime.reach import reach
from trialvec.runtime.stages import STAGES

def digests():
    reach.cache_clear()
    return {name: reach(stage.job, stage.function).digest for name, stage in STAGES.items() if stage.costly}

before, changed = digests(), {}
for name, (file, edit) in json.loads(sys.argv[1]).items():
    path = pathlib.Path(file)
    text = path.read_text() if path.exists() else ""
    assert isinstance(edit, str) or edit[0] in text, name
    path.write_text(f"{text}\\n{edit}\\n" if isinstance(edit, str) else text.replace(*edit))
    changed[name] = [stage for stage, now in digests().items() if now != before[stage]]
    path.write_text(text) if text else path.unlink()
print(json.dumps([before, changed]))
"""


def tried(release, edits):
    return json.loads(release.python("-c", TRY, json.dumps(edits), cwd=release.folder))


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return tried(Release(tmp_path_factory.mktemp("release")), {name: row[:2] for name, row in EDITS.items()})


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_reaches_the_stages_that_it_could_change(found, name):
    assert set(found[1][name]) == EDITS[name][2]


def test_comments_docstrings_layout_and_the_sources_place_reach_none(found, tmp_path):
    release = Release(tmp_path)
    release.reword()
    assert tried(release, {})[0] == found[0]
