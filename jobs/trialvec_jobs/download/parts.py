"""A download's parts, each kept in the store as it arrives, so that a later attempt resumes."""

import gzip
import logging
import math
import time
from collections.abc import Callable

from trialvec.runtime.store import Store

log = logging.getLogger(__name__)

SECONDS_BETWEEN_NEWS = 15


class Parts:
    def __init__(self, store: Store, folder: str, on_kept: Callable[[], object]) -> None:
        self._store, self._folder, self._on_kept = store, folder, on_kept
        self._told = -math.inf

    def packed(self, name: str, fetch: Callable[[], bytes]) -> bytes:
        """The part, gzipped. Of two attempts at once, both go on from the first's."""
        place = f"{self._folder}/{name}"
        if found := self._store.read(place):
            return found
        fetched = gzip.compress(fetch(), compresslevel=5, mtime=0)
        self._on_kept()
        return fetched if self._store.create(place, fetched) else self._store.read(place) or fetched

    def plain(self, name: str, fetch: Callable[[], bytes]) -> bytes:
        return gzip.decompress(self.packed(name, fetch))

    def discard(self, name: str) -> None:
        """For parts that no attempt could finish from."""
        self._store.delete(f"{self._folder}/{name}")

    def progress(self, what: str, done: int, total: int) -> None:
        if done >= total or time.monotonic() - self._told >= SECONDS_BETWEEN_NEWS:
            self._told = time.monotonic()
            log.info("downloaded %s of %s %s", f"{done:,}", f"{total:,}", what)
