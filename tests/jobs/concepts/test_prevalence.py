import pytest

from tests.support.product import files_at
from tests.support.records import removed
from trialvec.runtime.errors import UserError
from trialvec.study.attrition import Attrition
from trialvec_jobs.concepts.prevalence import SUBJECT, Diseases, by_concept, read_rows
from trialvec_jobs.concepts.vocabulary import read_vocabulary

# Ids as the Disease Ontology publishes them.
ASTHMA, COPD, PROSTATE, HIV = "doid2841", "doid3083", "doid10283", "doid526"


@pytest.fixture(scope="module")
def diseases(data, tmp_path_factory):
    files = files_at(data / "terminologies", tmp_path_factory.mktemp("scratch"))
    return Diseases(read_vocabulary(files), files, {ASTHMA, COPD, PROSTATE, HIV})


@pytest.mark.parametrize(
    ("label", "of_counts", "of_a_share"),
    [
        ("ASTHMA", ASTHMA, ASTHMA),
        ("DOID:2841", ASTHMA, ASTHMA),
        ("j45", ASTHMA, ASTHMA),
        ("J45.909", ASTHMA, None),
        ("COPD", COPD, COPD),
        ("Malignant neoplasm of prostate", PROSTATE, PROSTATE),
        ("185", PROSTATE, PROSTATE),
        ("42", HIV, None),
        ("E8490", None, None),
        ("family history of asthma", None, None),
    ],
)
def test_a_disease_by_name_synonym_id_or_code(diseases, label, of_counts, of_a_share):
    assert (diseases.find(label, counted=True), diseases.find(label, counted=False)) == (
        of_counts,
        of_a_share,
    )


@pytest.fixture
def read(tmp_path):
    def read(text, attrition=None):
        (tmp_path / "shares.csv").write_text(text)
        file, attrition = files_at(tmp_path / "shares.csv", tmp_path).all[0], attrition or Attrition()
        rows = read_rows(file, "female", attrition)
        concepts = rows["disease"].map({"gout": "gout", "274": "gout", "acne": "acne"})
        return (
            by_concept(rows.assign(concept=concepts), file, attrition).set_index("concept")["share"].to_dict()
        )

    return read


@pytest.mark.parametrize(
    "text",
    [
        "disease,share\ngout,0.25\n274,.25",
        "Women by disease\n\nDisease;Female share\ngout;0,25\n;\n",
        "name\tpatient_share\ngout\t25 %",
        'disease,count,total\ngout,100,"1,000"\n274,400.0,1000',
        "code,female,total\n274,50,200",
        "disease,group,share\ngout,male,0.75\ngout,Female,0.25",
    ],
)
def test_tables_as_people_save_them(read, text):
    assert read(text) == {"gout": 0.25}


def test_rows_that_are_of_no_use_are_counted(read):
    attrition = Attrition()
    rows = [
        "gout,female,20,80",
        "gout,female,20,80",
        "gout,male,60,80",
        "acne,female,\\N,.",
        "acne,female,<11,90",
        "acne,female,0,0",
        "vapours,female,1,2",
    ]
    assert read("\n".join(["disease,group,count,total", *rows]), attrition) == {"gout": 0.25}
    assert removed(attrition.table(), SUBJECT) == {
        "of another group": 1,
        "identical to an earlier row": 1,
        "with no value": 3,
        "that match no disease": 1,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("disease,share\ngout,25", "'25'; write a share such as 0.51 or 51%"),
        ("disease,share\ngout,-0.2", "'-0.2'"),
        ("disease,count,total\ngout,1.5,5000", "'1.5'; write a whole number"),
        ("disease,count,total\ngout,9,8", "the count of 'gout' is above its total"),
        ("disease,count\ngout,9", "needs a column 'share'"),
        ("disease,share\ngout,0.2\n274,0.3", "'gout' and '274' are one disease"),
        ("disease,group,share\ngout,male,0.2", "no row whose group is 'female'"),
        ("disease,share\nvapours,0.2", "1 that match no disease"),
        ("illness,share\ngout,0.2", "no column 'disease'"),
    ],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(UserError, match=r"shares\.csv") as raised:
        read(text)
    assert message in str(raised.value)
