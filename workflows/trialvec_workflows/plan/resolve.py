"""The I/O that planning needs: what sources hold, snapshots' days, a hub model's revision, and the code."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from trialvec.runtime.artifact import sha256
from trialvec.runtime.code import Code, code_of, installed_version
from trialvec.runtime.errors import Unwritable, UserError
from trialvec.runtime.listing import check_unchanged, list_source
from trialvec.runtime.locations import on_s3
from trialvec.runtime.stages import STAGES
from trialvec.runtime.store import Store, checkpoints_name, record_name
from trialvec.runtime.task import Source, digest
from trialvec.settings.experiment import Experiment
from trialvec.settings.paths import paths_by_role
from trialvec.settings.records import OWN_COLUMNS
from trialvec.settings.sources import Urls
from trialvec.study.downloads import Download, download_of
from trialvec.study.manifest import EarlierAudit
from trialvec.study.pretrained import Pin, needed_files
from trialvec_workflows.plan.experiments import Study
from trialvec_workflows.plan.hub import pinned
from trialvec_workflows.store.audits import history

WHERE_TO_GET_RECORDS = (
    "--set records.path=... to a MIMIC folder from https://physionet.org/content/mimiciv/, or download open "
    "records with --set records.source=mimic-iv-demo or uci-diabetes"
)


# Most of MIMIC's bytes. Of these tables, only chartevents is ever read.
_BULK = r"\w+events(_cv|_mv)?|emar(_detail)?|poe(_detail)?|pharmacy"


class Place(NamedTuple):
    location: str
    unread: str = ""  # a pattern for the tables there that are neither hashed nor handed to a task


class Resolved(NamedTuple):
    sources: dict[Place, Source]
    code: dict[str, Code]  # by job
    pins: dict[tuple[str, str], Pin]  # by hub model and revision
    downloads: dict[tuple[str, Urls], Download]  # by a source's name, and the addresses to ask
    audits: dict[str, list[EarlierAudit]]  # by experiment


def locations(experiment: Experiment) -> dict[str, str]:
    """The paths that the experiment reads, by role."""
    read = {"records": experiment.reads_records, "model": bool(experiment.pretrained)}
    return {role: path for role, path in paths_by_role(experiment).items() if read.get(role, True)}


def places(experiment: Experiment) -> dict[str, Place]:
    found = {role: Place(path) for role, path in locations(experiment).items()}
    if "records" in found and not any(getattr(experiment.records, table) for table in OWN_COLUMNS):
        unread = f"(?!chartevents)({_BULK})" if experiment.cohort.chart_events else _BULK
        found["records"] = Place(found["records"].location, unread)
    return found


def check_sources(study: Study) -> None:
    for experiment in study.experiments.values():
        if experiment.outcomes and not experiment.has_records:
            raise UserError(f"{experiment.name} needs data: {WHERE_TO_GET_RECORDS}")


def _stop(error: UserError) -> None:
    raise error


def resolve(
    study: Study,
    store: Store,
    version_of: Callable[[str], str | None] = installed_version,
    refresh: bool = False,
    lacking: Callable[[UserError], None] = _stop,
) -> Resolved:
    """`lacking` is told of records, a hub model or a right to write that a run would need and not have.

    If it returns, planning goes on without.
    """
    try:
        check_sources(study)
    except UserError as error:
        lacking(error)
    pins, today = _checked_models(study, store, refresh, lacking), datetime.now(UTC).date()
    wanted = {place for experiment in study.experiments.values() for place in places(experiment).values()}
    listed, remember = {place: _listed(place) for place in sorted(wanted)}, True
    try:
        store.claim()
    except Unwritable as error:
        lacking(error)
        remember = False
    return Resolved(
        {place: _fingerprinted(source, store, remember) for place, source in listed.items()},
        {job: code_of(job, version_of) for job in dict.fromkeys(stage.job for stage in STAGES.values())},
        pins,
        {
            (name, experiment.urls): _dated(download_of(name, experiment.urls), store, refresh, today)
            for experiment in study.experiments.values()
            for name in experiment.downloads.values()
        },
        {experiment.name: history(store, experiment) for experiment in study.experiments.values()},
    )


def _dated(download: Download, store: Store, refresh: bool, today: date) -> Download:
    """A live source is read as of its latest snapshot in the store, even an unfinished one."""
    if download.releases:
        return download

    def held(form: Download, day: str) -> bool:
        """Not once it has been cleaned away: the service could not give that day's records again."""
        task = (store.read(f"{form.snapshots}/{day}") or b"").decode()
        return bool(store.read(record_name(task)) or list(store.names(checkpoints_name(task))))

    for form in [] if refresh else download.forms():
        if days := [day for day in store.names(form.snapshots) if held(form, day)]:
            return form.model_copy(update={"day": date.fromisoformat(max(days))})
    return download.model_copy(update={"day": today})


def _checked_models(
    study: Study, store: Store, refresh: bool, lacking: Callable[[UserError], None]
) -> dict[tuple[str, str], Pin]:
    """A model that cannot be had stops the run here, before any work."""
    wanted = [each for experiment in study.experiments.values() for each in experiment.pretrained.items()]
    for section, path in dict.fromkeys((section, given.path) for section, given in wanted if given.path):
        needed_files(list_source(path).stamps, f"{section}.path: {path}")
    pins = {}
    for name in dict.fromkeys((given.model, given.revision) for _, given in wanted if not given.path):
        try:
            pins[name] = pinned(*name, store, refresh)
        except UserError as error:
            lacking(error)
            pins[name] = Pin(model=name[0], commit="", files=())
    return pins


def _listed(place: Place) -> Source:
    source = list_source(place.location)
    unread = re.compile(rf"(^|/)({place.unread})\.[^/]+$", re.IGNORECASE)
    stamps = {name: stamp for name, stamp in source.stamps.items() if not unread.search(name)}
    return source.model_copy(update={"stamps": stamps})


def _fingerprinted(source: Source, store: Store, remember: bool) -> Source:
    def content(name: str) -> str:
        """A local file is hashed once, and remembered by its place, size and time."""
        if on_s3(source.location):
            return source.stamps[name]
        memory = f"hashes/{digest([source.location, name, source.stamps[name]])}"
        if known := store.read(memory):
            return known.decode()
        path = Path(source.location, name)
        try:
            found = sha256(path)
        except OSError as error:
            raise UserError(f"{path} cannot be read: {error.strerror}") from None
        check_unchanged(source, name)
        if remember:
            store.create(memory, found.encode())
        return found

    with ThreadPoolExecutor() as pool:
        contents = dict(zip(source.stamps, pool.map(content, source.stamps), strict=True))
    # A file's ending says how it is read.
    ending = PurePosixPath(source.location).suffixes[-2:] if "" in contents else []
    return source.model_copy(update={"fingerprint": digest([contents, ending])})
