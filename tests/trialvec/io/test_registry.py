import gzip
import json
import zipfile

import pytest

from tests.support.product import files_at
from trialvec.io import registry
from trialvec.runtime.errors import UserError

IDS = ["NCT1", "NCT2", "NCT3"]
STUDIES = [
    {"protocolSection": {"identificationModule": {"nctId": name, "briefTitle": "]é,"}}} for name in IDS
]
LINES = "".join(json.dumps(study, ensure_ascii=False) + "\r\n" for study in STUDIES).encode()


def ids(path):
    return list(
        registry.read_studies(registry.study_files(files_at(path, path.parent)), lambda name, _: name)
    )


@pytest.mark.parametrize("chunk", [7, registry.CHUNK])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("page.json", json.dumps({"studies": STUDIES, "nextPageToken": "x"}).encode()),
        ("list.json", json.dumps(STUDIES, indent=2).encode("utf-8-sig")),
        ("lines.jsonl", LINES),
        ("lines.ndjson.gz", gzip.compress(LINES)),
    ],
    ids=["page", "list", "lines", "gzip"],
)
def test_every_form_gives_the_same_studies(tmp_path, monkeypatch, name, content, chunk):
    monkeypatch.setattr(registry, "CHUNK", chunk)
    (tmp_path / name).write_bytes(content)
    assert ids(tmp_path / name) == IDS


def test_the_bulk_zip_is_read_without_unpacking_it(tmp_path):
    with zipfile.ZipFile(tmp_path / "ctg-studies.json.zip", "w", zipfile.ZIP_DEFLATED) as bulk:
        for name, study in zip(IDS, STUDIES, strict=True):
            bulk.writestr(f"{name}.json", json.dumps(study))
    assert ids(tmp_path / "ctg-studies.json.zip") == IDS
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINES[:-10], "cut short"),
        (json.dumps(STUDIES).encode()[:-1], "cut short"),
        (b"", "empty"),
        (b'{"FullStudiesResponse": {}}', "no 'protocolSection'"),
        (b'{"studies": [1]}', "wrong kind"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (LINES.decode().encode("utf-16"), "not UTF-8"),
        (b'{"a": "' + b"x" * 2_000_000, "a page over 1 MB"),
    ],
    ids=["cut line", "cut list", "empty", "older API", "wrong kind", "deep", "UTF-16", "long"],
)
def test_bad_files_are_named(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(registry, "LONGEST_VALUE", 1 << 20)
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(UserError, match=f"a.json .*{message}"):
        ids(tmp_path / "a.json")
