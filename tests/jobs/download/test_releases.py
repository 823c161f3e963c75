import gzip
import hashlib
import io
import json
import pickle
import zipfile

import pytest

from tests.support.services import Reply
from trialvec.runtime.errors import UserError
from trialvec.settings.sources import Urls
from trialvec.study.downloads import DataRelease, Download, download_of
from trialvec_jobs.download import icd9, releases

pytestmark = pytest.mark.usefixtures("no_waits")


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def release(services, name, content, served=None):
    """A source of one file, whose publisher has the zip archive `served`, or else the file itself."""
    url = f"{services.url}/all.zip" if served else services.url
    services.files |= {"/all.zip": served, f"/{name}": content}
    return Download(
        name="one", releases=[DataRelease(url=url, files={name: hashlib.sha256(content).hexdigest()})]
    )


@pytest.mark.parametrize(
    ("name", "folder"), [("mimic-iv-demo", "mimic-iv-demo-2.2"), ("mimic-iii-demo", "mimic-iii-demo-1.4")]
)
def test_the_demos_hashes_are_physionets(data, name, folder):
    published = {tuple(line.split()) for line in (data / folder / "SHA256SUMS.txt").read_text().splitlines()}
    (found,) = download_of(name, Urls()).releases

    assert len(found.files) == 12
    assert {(sha256, file) for file, sha256 in found.files.items()} <= published


def test_the_other_hashes_are_those_of_the_real_files(data):
    found = [
        part for name in ("uci-diabetes", "terminologies") for part in download_of(name, Urls()).releases
    ]
    listed = {name: sha256 for part in found for name, sha256 in part.files.items() if name != icd9.HIERARCHY}

    assert len(listed) == 4
    for name, sha256 in listed.items():
        (path,) = data.glob(f"*/{name}*")
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert hashlib.sha256(content).hexdigest() == sha256


def test_real_tables_arrive_whole_through_faults(services, download, data):
    (demo,) = download_of("mimic-iv-demo", Urls(**services.urls)).releases
    folder = data / "mimic-iv-demo-2.2"
    tables = {name: (folder / name).read_bytes() for name in demo.files if (folder / name).exists()}
    services.files = {f"/physionet/files/mimic-iv-demo/2.2/{name}": table for name, table in tables.items()}
    services.fault = lambda request, reply, times: [reply._replace(cut=True), Reply(b"Busy"), reply][times]

    present = DataRelease(url=demo.url, files={name: demo.files[name] for name in tables})
    files = download(Download(name="demo", releases=[present]))

    assert len(tables) == 11
    assert {name: files[name].read_bytes() for name in tables} == tables


def test_a_file_of_another_release_is_refused(services, download):
    with pytest.raises(UserError, match=r"a\.csv from .* not that of the known release"):
        download(release(services, "a.csv", b"known", zipped({"a.csv": b"changed"})))
    assert len(services.requests) == 2


CCS = "$dxref 2015.csv"
CCS_HEADER = "'ICD-9-CM CODE','CCS CATEGORY','CCS CATEGORY DESCRIPTION'"


def made_up_ccs(codes=15_000, header=CCS_HEADER, heart_failure=108):
    known = {"01000": 1, "25000": 49, "4019": 98, "4280": heart_failure, "V3000": 218}
    rows = {f"{code:05}": 7 for code in range(codes)} | known
    lines = ["NOTE: made up", header, *(f"'{code:5}','{group:<5}','A name'" for code, group in rows.items())]
    return "\r\n".join(lines).encode()


def test_another_edition_of_a_ccs_file_is_taken_and_its_hash_recorded(services, download):
    edition = made_up_ccs()

    files = download(release(services, CCS, b"known", zipped({CCS: edition})))

    assert files[CCS].read_bytes() == edition
    recorded = json.loads(files["summary.json"].read_text())["sha256"]
    assert recorded == {CCS: hashlib.sha256(edition).hexdigest()}


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"codes": 9000}, "it has 9,004 codes"),
        ({"header": CCS_HEADER.replace("CCS", "CCSR")}, "has no column 'CCS category'"),
        ({"heart_failure": 5}, "the code 4280 in category 108"),
    ],
)
def test_what_is_no_edition_of_a_ccs_file_is_refused(services, download, changed, cause):
    with pytest.raises(UserError, match=f"no edition of the known table .*{cause}.*set records.path"):
        download(release(services, CCS, b"known", zipped({CCS: made_up_ccs(**changed)})))


@pytest.mark.parametrize("name", [CCS, "ccs_dx_icd10cm_2019_1.csv"])
def test_the_real_ccs_files_pass_by_their_content(services, download, data, name):
    (path,) = data.glob(f"*/{name}*")
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    assert download(release(services, name, b"other", zipped({name: content})))[name].read_bytes() == content


def test_an_archives_own_names_are_never_written(services, download, tmp_path):
    served = zipped({"../../stray.csv": b"x", f"{tmp_path}/stray.csv": b"x", "../../A.CSV": b"known"})

    files = download(release(services, "a.csv", b"known", served))

    assert set(files) == {"a.csv", "summary.json"}
    assert not [path for name in ("stray.csv", "A.CSV") for path in tmp_path.rglob(name)]


def test_a_file_over_the_limit_is_not_unpacked(services, download, monkeypatch):
    monkeypatch.setattr(releases, "MOST_BYTES", 1 << 20)

    with pytest.raises(UserError, match="over 1 MB"):
        download(release(services, "a.csv", b"", zipped({"a.csv": bytes(2 << 20)})))


class Node:
    def __init__(self, code, short_desc, long_desc=None, *children):
        vars(self).update(
            code=code, short_desc=short_desc, long_desc=long_desc, children=list(children) or None
        )


def test_icd9s_tree_becomes_titles_with_the_categories(services, download):
    cholera = Node("001", "Cholera", None, Node("0019", "Cholera NOS", "Cholera, unspecified"))
    tree = Node("n/a", "root", None, Node("001-139", "Infections", None, cholera))

    files = download(release(services, "hierarchy.pickle", pickle.dumps(tree, protocol=3)))

    assert files["icd9_titles.csv"].read_text() == 'code,title\n001,Cholera\n0019,"Cholera, unspecified"\n'
    assert "hierarchy.pickle" not in files


def test_icd9s_tree_can_call_nothing(tmp_path):
    class Maker:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    with pytest.raises(TypeError):
        icd9.titles(pickle.dumps(Maker()))
    assert not (tmp_path / "made").exists()
