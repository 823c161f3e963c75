"""Pins a hub model's revision at its first use in a store."""

from pathlib import Path

from trialvec.runtime.errors import ServiceDown, Unwritable, UserError, first_line
from trialvec.runtime.store import Store
from trialvec.runtime.task import digest
from trialvec.study.pretrained import Pin, needed_files


def pinned(model: str, revision: str, store: Store, refresh: bool) -> Pin:
    """Pins are numbered and never overwritten: of two runs that pin at once, both use the first's."""
    folder = f"pins/{digest([model, revision])}"
    latest = max(map(int, store.names(folder)), default=0)
    if refresh or not latest:
        asked = _ask(model, revision)
        try:
            store.claim()
        except Unwritable:  # a plan may still be shown
            return asked
        found = asked.model_dump_json().encode()
        if found != store.read(f"{folder}/{latest}"):
            latest += 1
            store.create(f"{folder}/{latest}", found)
    return Pin.model_validate_json(store.read(f"{folder}/{latest}") or b"")


def _ask(model: str, revision: str) -> Pin:
    from huggingface_hub import is_offline_mode
    from huggingface_hub.utils import httpx

    try:
        commit, names = (_in_cache if is_offline_mode() else _on_hub)(model, revision)
    except (httpx.HTTPError, OSError, ValueError) as error:
        answer = getattr(getattr(error, "response", None), "status_code", 0)
        down = isinstance(error, httpx.TransportError) or answer == 429 or answer >= 500
        raise (ServiceDown if down else UserError)(
            f"bert.model: cannot reach '{model}' at revision '{revision}' on the hub ({first_line(error)}); "
            "check the name, the network and HF_TOKEN, or set bert.path to a folder that holds the model"
        ) from None
    return Pin(model=model, commit=commit, files=tuple(needed_files(names, f"bert.model: '{model}'")))


def _on_hub(model: str, revision: str) -> tuple[str, list[str]]:
    from huggingface_hub import HfApi

    hub = HfApi()
    found = hub.model_info(model, revision=revision, timeout=30)
    if found.gated:  # anyone may list such a model's files
        hub.auth_check(model)
    return str(found.sha), [file.rfilename for file in found.siblings or ()]


def _in_cache(model: str, revision: str) -> tuple[str, list[str]]:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(model, "config.json", revision=revision)
    if not isinstance(config, str):
        raise FileNotFoundError("HF_HUB_OFFLINE is set, and the hub's cache does not hold it")
    snapshot = Path(config).parent
    return snapshot.name, [path.name for path in snapshot.iterdir()]
