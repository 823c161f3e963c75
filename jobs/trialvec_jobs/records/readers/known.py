"""The table of readers. The first that recognises the files reads them."""

from trialvec.io.files import Files
from trialvec.runtime.errors import UserError
from trialvec.settings.records import RecordFiles
from trialvec_jobs.records.raw import Reader
from trialvec_jobs.records.readers import mimic, own, uci

READERS = (own.READER, mimic.READER_IV, mimic.READER_III, uci.READER)


def reader_of(files: Files, settings: RecordFiles) -> Reader:
    for reader in READERS:
        if reader.recognises(files, settings):
            return reader
    wanted = ", or ".join(dict.fromkeys(reader.looks_for for reader in READERS))
    raise UserError(f"{files.location} holds no records that trialvec knows; name a folder with {wanted}")
