from tests.support.product import in_process
from tests.support.ward import stays, write_ward


def test_inspect_tells_what_it_did_not_use(tmp_path):
    codes = [{"admission_id": f"a{n}", "code": code} for n, code in enumerate(["I10", "I10", "I10", "J45"])]
    rows = [row | {"Ward Name": "East", "Death Y/N": "N"} for row in stays()]
    folder = write_ward(tmp_path / "own", rows, codes)
    (folder / "labs.csv").write_text("admission_id,value\n")
    (tmp_path / "titles").mkdir()
    (tmp_path / "titles" / "icd10_titles.csv").write_text("code,title\nI10,Hypertension\n")
    (tmp_path / "e.yaml").write_text("vocabulary: {path: titles}")

    said = in_process("inspect", "records", folder, "--experiment", tmp_path / "e.yaml")
    assert "codes with a title: 1 of 2 (50.0%), in 75.0% of the diagnoses\n" in said
    assert "files passed over: labs.csv\n" in said
    assert "columns passed over in admissions.csv: Ward Name, Death Y/N\n" in said
    assert "No deaths are known" in said and "The column 'Death Y/N' was not used." in said
    assert "exact" in said and "for whoever holds the data" in said
