from tests.support.product import in_process
from trialvec.runtime.store import TOP_FOLDERS


def test_output_inside_a_source_gives_a_second_run_nothing_to_do(tiny_copy):
    records = tiny_copy / "files/records"
    store = (tiny_copy / ".trialvec").rename(records / "store")
    run = ("run", tiny_copy / "tiny.yaml", "--set=records.path=.", "--store=store", "--out=out")

    assert ", 0 to run" in in_process(*run, cwd=records)
    in_process("export", "--store=store", cwd=records)
    assert ", 0 to run" in in_process(*run, cwd=records)

    assert {path.name for path in store.glob("[!.]*")} <= set(TOP_FOLDERS)
