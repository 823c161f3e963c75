"""The registry's own description of each trial, as a document."""

from datetime import date
from typing import Any

from trialvec.io.escapes import unescaped
from trialvec_jobs.literature.document import Document, joined


def document_of(nct_id: str, study: dict[str, Any]) -> Document:
    protocol = study["protocolSection"]
    status, description = protocol.get("statusModule", {}), protocol.get("descriptionModule", {})
    start = status.get("startDateStruct", {}).get("date") or status.get("studyFirstSubmitDate")
    text = joined(
        protocol["identificationModule"].get("briefTitle", ""),
        description.get("briefSummary", ""),
        description.get("detailedDescription", ""),
    )
    updated = status.get("lastUpdateSubmitDate")
    version = date.fromisoformat(updated).toordinal() if updated else 1
    return Document(nct_id, (nct_id,), int(start[:4]) if start else None, unescaped(text), version=version)
