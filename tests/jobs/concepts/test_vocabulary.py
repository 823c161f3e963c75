import pytest

from tests.support.product import files_at
from trialvec.runtime.errors import UserError
from trialvec_jobs.concepts.metamap import read_phrases
from trialvec_jobs.concepts.spellings import Name
from trialvec_jobs.concepts.vocabulary import read_vocabulary

OBO = """format-version: 1.2
data-version: 2030-01-01
ontology: mine

[Term]
id: MY:1
name: zorbitis
synonym: "zorb fever" EXACT []
synonym: "fever" BROAD []
xref: ICD9CM:001.1
xref: ICD10CM:A00-A09
xref: UMLS_CUI:C9000001

[Term]
id: MY:2
name: obsolete quaxosis
is_obsolete: true
"""


def atom(cui, text, source="MSH", code="D1", language="ENG", status="S", suppress="N"):
    return f"{cui}|{language}|{status}|L1|PF|S1|Y|A1||||{source}|PT|{code}|{text}|0|{suppress}||\n"


def read(folder, **files):
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text, encoding="utf-8")
    return read_vocabulary(files_at(folder, folder))


@pytest.mark.parametrize("text", [OBO, "\ufeff" + OBO.replace("\n", "\r\n")])
def test_an_ontology_gives_exact_names_and_single_codes(tmp_path, text):
    found = read(tmp_path, mine_obo=text)
    assert found.names == [Name("my1", "zorbitis", True), Name("my1", "zorb fever", False)]
    assert (found.source, found.codes) == ("mine 2030-01-01", {(9, "0011"): {"my1"}})
    assert found.of_cui == {"c9000001": "my1"}


def test_a_concept_is_a_kind_of_all_above_it_and_leaves_them_their_codes(tmp_path):
    kinds = "\n[Term]\nid: MY:3\nis_a: MY:1\n\n[Term]\nid: MY:4\nis_a: MY:3\nxref: ICD9CM:001.1\n"
    found = read(tmp_path, mine_obo=OBO + kinds)
    assert found.broader == {"my1": set(), "my3": {"my1"}, "my4": {"my1", "my3"}}
    assert found.codes == {(9, "0011"): {"my1"}}


def test_umls_comes_first_and_gives_the_english_names_of_what_has_an_icd_code(tmp_path):
    rows = [
        atom("C9000001", "Zorbitis", "ICD9CM", "001.1", status="P"),
        atom("C9000001", '"Zorb" fever', "ICD10CM", "A00.1"),
        atom("C9000001", "Zorbite", language="FRE"),
        atom("C9000001", "Zorb NOS", suppress="O"),
        atom("C9000002", "Therapy"),
        atom("C9000003", "An operation, whose code without its dot is a disease's", "ICD9CM", "00.11"),
    ]
    found = read(tmp_path, mine_obo=OBO, MRCONSO_RRF="".join(rows))
    assert found.names == [Name("c9000001", "Zorbitis", True), Name("c9000001", '"Zorb" fever', False)]
    assert found.codes == {(9, "0011"): {"c9000001"}, (10, "A001"): {"c9000001"}}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"titles_csv": "code,title\n"}, "must hold one vocabulary of diseases, and has 0"),
        ({"a_obo": OBO, "b_obo": OBO}, "and has 2"),
        ({"a_obo": "<html>Not found</html>"}, "a.obo is no OBO file"),
        ({"MRCONSO_RRF": "C1|ENG|P\n"}, "not 18 fields"),
        ({"MRCONSO_RRF": atom("C1", "Therapy")}, "names no disease"),
    ],
)
def test_a_vocabulary_that_cannot_serve_is_refused(tmp_path, files, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, **files)


def test_metamaps_phrases_belong_to_their_document_and_their_best_concept(tmp_path):
    (tmp_path / "out.mmi").write_text(
        '7|MMI|3.5|Fever|C9000003|[sosy]|["Fever"-tx-1-"zorb fevers"-noun-0]|TX|4/11|\n'
        '7|MMI|9.1|Zorbitis|C9000001|[dsyn]|["Zorbitis"-ti-1-"Zorb fevers"-noun-0,'
        '"ZF"-ab-2-"ZF"-noun-1]|TI;AB|4/11;30/2|C01\n'
        "7|AA|ZF|zorb fevers|1|2|3|11|30:2\n"
        '8|MMI|1.0|Therapy|C9000002|[topp]|["Therapy"-tx-1-"therapy"-noun-0]|TX|0/7|\n'
    )
    assert read_phrases(files_at(tmp_path, tmp_path).all, {"c9000001": "my1"}) == {
        "7": {"zorb fevers": "my1", "zf": "my1"},
        "8": {"therapy": "c9000002"},
    }
