"""The version and the titles of the codes in a hospital's own tables."""

import numpy as np
import pandas as pd

from trialvec.io.files import Files
from trialvec.runtime.errors import UserError
from trialvec.settings.records import RecordFiles
from trialvec.study.records import NOT_ICD
from trialvec_jobs.records.raw import empty


def icd_versions(diagnoses: pd.DataFrame, settings: RecordFiles, files: Files) -> tuple[np.ndarray, bool]:
    """By the column, or the setting, or else the code: ICD-9 starts with a digit, and V and E are in both.

    Also whether some number was taken for ICD-9 on that ground alone.
    """
    versions = np.full(len(diagnoses), int(settings.icd or 0), np.int8)
    for version in (9, 10) if "version" in diagnoses else ():
        versions[diagnoses["version"] == str(version)] = version
    codes = diagnoses["code"].cat
    other = (diagnoses["version"] == "other").to_numpy() if "version" in diagnoses else np.False_
    versions[other] = NOT_ICD
    unsaid = (versions == 0) & ~other & (codes.codes >= 0).to_numpy()
    by_code = [9 if code[:1].isdigit() else 0 if code[:1] in "VE" else 10 for code in codes.categories]
    versions[unsaid] = np.array(by_code, np.int8)[codes.codes[unsaid]]
    guessed = bool((versions[unsaid] == 9).any())
    if (unsaid := unsaid & (versions == 0)).any():
        others = [version for version in (9, 10) if (versions == version).any()]
        if len(others) != 1:
            raise UserError(
                f"the diagnoses of {files.location} have V or E codes that may be ICD-9 or ICD-10; "
                "set records.icd to 9 or 10, or name a column as records.diagnoses.version"
            )
        versions[unsaid] = others[0]
    return versions, guessed


def own_titles(rows: pd.DataFrame) -> pd.DataFrame:
    """A code's most frequent title comes first."""
    if "title" not in rows:
        return empty(code="str", version="int8", title="str")
    titles = rows.groupby(["code", "version", "title"]).size().reset_index(name="uses")
    titles = titles.astype({"code": "str", "title": "str"})
    return titles.sort_values(["uses", "title"], ascending=[False, True]).drop(columns="uses")
