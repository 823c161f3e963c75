"""Asking a web service: at its rate, again after a fault, and without ever showing the key."""

import logging
import os
import time
from collections.abc import Callable
from importlib import metadata
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
import tenacity
from requests.utils import default_user_agent
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from trialvec.runtime.errors import ServiceDown, UserError

log = logging.getLogger(__name__)

HOSTS_VARIABLE = "TRIALVEC_DOWNLOAD_HOSTS"
MOST_BYTES = 512 << 20  # of a reply once decompressed, and of a file in an archive
ATTEMPTS = 8
ATTEMPTS_TO_CONNECT = 3  # a service that has never answered is more likely out of reach than down
FIRST_WAIT, LONGEST_WAIT = 1.0, 300.0
TIMEOUT = (15, 120)  # to connect, and between two pieces of a reply

T = TypeVar("T")


class BadReply(Exception):
    """Worth asking again."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


class Refused(UserError):
    """The service understood the request, and will not serve it."""


class Service(requests.Session):
    def __init__(self, pause: float, advice: str, key: str = "") -> None:
        """`pause` runs from the end of a reply, so that no delay on the way can bunch requests up."""
        super().__init__()
        # The library's own name stays, since the registry is reported to refuse clients that name none.
        self.headers["User-Agent"] = f"trialvec/{metadata.version('trialvec')} {default_user_agent()}"
        self._pause, self._advice, self._key = pause, advice, key
        self._free_at, self._answered = 0.0, False

    def ask(self, url: str, read: Callable[[bytes], T], query: Any = None, form: Any = None) -> T:
        """What `read` makes of the reply. It raises BadReply for an error that came with status 200."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(BadReply),
            stop=lambda state: state.attempt_number >= (ATTEMPTS if self._answered else ATTEMPTS_TO_CONNECT),
            wait=_backoff,
            before_sleep=lambda state: self._tell(url, state),
            reraise=True,
        )
        try:
            return retrying(lambda: read(self._body(url, query, form)))
        except BadReply as fault:
            raise ServiceDown(
                f"cannot download {url} ({self._quoted(str(fault))}); "
                f"check the network and run again, which resumes, or {self._advice}"
            ) from None

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        """Every request passes here, those after a redirect too."""
        host, allowed = urlsplit(request.url or "").hostname, os.environ.get(HOSTS_VARIABLE)
        if allowed is not None and host not in allowed.lower().replace(",", " ").split():
            raise UserError(f"{HOSTS_VARIABLE} does not list {host}; add it, or {self._advice}")
        return super().send(request, **options)

    def _body(self, url: str, query: Any, form: Any) -> bytes:
        time.sleep(max(0.0, self._free_at - time.monotonic()))
        try:
            with self.request(
                "POST" if form else "GET",
                url,
                params=query,
                data=form and form | ({"api_key": self._key} if self._key else {}),
                allow_redirects=not form,  # a redirect would take the key along
                stream=True,
                timeout=TIMEOUT,
            ) as reply:
                self._answered, body = True, bytearray()
                for piece in reply.iter_content(1 << 16):
                    body += piece
                    if len(body) > MOST_BYTES:
                        raise UserError(f"{url} sends over {MOST_BYTES >> 20} MB in a reply; {self._advice}")
        except requests.RequestException as error:
            raise BadReply(type(error).__name__) from None
        finally:
            self._free_at = time.monotonic() + self._pause
        # Only PubMed is sent forms. It answers 400 to a wrong key, but also when its own back end fails.
        passing = form and reply.status_code == 400 and b"API key" not in body
        if passing or reply.status_code in (408, 429) or reply.status_code >= 500:
            raise BadReply(f"status {reply.status_code}", _asked_wait(reply))
        if reply.status_code != 200:
            said = self._quoted(body.decode(errors="replace"))
            raise Refused(f"{url} answers with status {reply.status_code} ({said}); {self._advice}")
        return bytes(body)

    def _quoted(self, text: str) -> str:
        """NCBI's errors repeat the key."""
        text = text.replace(self._key, "[key]") if self._key else text
        return "".join(filter(str.isprintable, " ".join(text[:200].split())))

    def _tell(self, url: str, state: Any) -> None:
        if self._answered:
            cause = self._quoted(str(state.outcome.exception()))
            log.warning("%s: %s; asking again in %.0f s", url, cause, state.upcoming_sleep)


def _backoff(state: Any) -> float:
    doubled = FIRST_WAIT * 2 ** (state.attempt_number - 1)
    return min(max(doubled, state.outcome.exception().wait), LONGEST_WAIT)


def _asked_wait(reply: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0
