from tests.support.product import trialvec
from trialvec.runtime.store import TOP_FOLDERS


def test_output_inside_a_source_gives_a_second_run_nothing_to_do(tiny_copy):
    records = tiny_copy / "files/records"
    store = (tiny_copy / ".trialvec").rename(records / "store")
    run = ("run", tiny_copy / "tiny.yaml", "--set=records.path=.", "--store=store", "--out=out")

    assert ", 0 to run" in trialvec(*run, cwd=records).stdout
    trialvec("export", "--store=store", cwd=records)
    assert ", 0 to run" in trialvec(*run, cwd=records).stdout

    assert {path.name for path in store.glob("[!.]*")} <= set(TOP_FOLDERS)
