"""The ways in which work ends early."""

import errno
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

MOST_CHARACTERS = 500  # of a pod's cause, which the Workflow keeps for each one that fails


class Failure(Exception):
    """An end that one line explains. The cluster retries exit status 1, and neither 2 nor 3."""

    status = 1


class UserError(Failure):
    """The user can fix this: the message names the file, key or column, and says what to do."""

    status = 2


class ServiceDown(UserError):
    """A service failed, and may work later. On a cluster nobody is there to run again, so it is retried."""


class Unwritable(UserError):
    """The store may be read, but a run cannot write to it."""


class MissingExtra(UserError):
    """Its arguments are the extras to install, and the libraries that were missed."""

    def __str__(self) -> str:
        return "trialvec[{}] is not installed (it lacks {})".format(*self.args)


class TaskFailed(Failure):
    """A task failed, and would fail again."""

    status = 3


class OutOfMemory(Failure):
    """A worker ran out of memory, or was killed as one is for that."""


class Outage(Failure):
    """The store does not answer."""


class Stopped(BaseException):
    """By a signal. It is no `Exception`, so that nothing on the way out takes it for an error."""

    def __init__(self, number: int) -> None:
        self.status = 128 + number
        cause = "Ctrl-C" if number == signal.SIGINT else signal.Signals(number).name
        super().__init__(f"stopped by {cause}; finished work is kept")


class Skip(Exception):
    """The data do not allow this task. It is published as skipped, with this message as its reason."""


@contextmanager
def exit_on_failure(cause_file: Path | None = None) -> Iterator[None]:
    """For a program's `main`. Signals too end it by an exception, so that its workers are stopped."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    try:
        yield
    except (Failure, Stopped, OSError) as error:
        failure = Failure(system_cause(error)) if isinstance(error, OSError) else error
        cause = " ".join(str(failure).split())
        print("error:", cause, file=sys.stderr)
        if cause_file:
            cause_file.write_text(cause[:MOST_CHARACTERS], encoding="utf-8")
        sys.exit(failure.status)


def _stop(number: int, _: object) -> None:
    raise Stopped(number)


def system_cause(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return disk_full(error.filename or "the store or of --out")
    return str(error)


def disk_full(place: object) -> str:
    return f"the disk of {place} is full; make room, as `trialvec store clean` can, and run again"


def first_line(error: Exception) -> str:
    """Of a library's error, whose further lines give advice that is not meant for this program's users."""
    return str(error).strip().partition("\n")[0]


def suggestion(word: str, known: Iterable[str]) -> str:
    """What to say after a name that is not one of `known`."""
    names = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), names, n=1)
    return f"did you mean '{names[close[0]]}'?" if close else f"choose from {', '.join(names.values())}"
