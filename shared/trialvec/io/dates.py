"""How people spell a date, in a table or in a setting. Needs neither pandas nor Arrow."""

import re
from contextlib import suppress
from datetime import date, datetime
from itertools import product
from zoneinfo import available_timezones

ORDERS = {"day-first": "%d %m %Y", "month-first": "%m %d %Y"}
# In turn, these make `14 mar 2024 14 05` of `14mar2024:14:05`. Python and Arrow read them alike.
INTO_PARTS = {
    r"(\d)t(\d)": r"\1 \2",
    r"^(\d{4})(\d\d)(\d\d)\b": r"\1 \2 \3",
    r"(\d)([a-z])": r"\1 \2",
    r"([a-z])(\d)": r"\1 \2",
    r"[-/.,:\s]+": " ",
}
_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d")
_CLOCKS = ("", " %H %M", " %H %M %S", " %I %M %p", " %I %M %S %p")


class OrderUnknown(Exception):
    """A date such as 01/02/2024, and no order to read it in."""


def format_of(parts: str, order: str | None) -> str:
    """For `strptime`. Raises ValueError if the parts are no date."""
    for day, clock in product((*_DAYS, *([ORDERS[order]] if order else ORDERS.values())), _CLOCKS):
        with suppress(ValueError):
            datetime.strptime(parts, day + clock)
            if not order and day not in _DAYS:
                raise OrderUnknown
            return day + clock
    raise ValueError


def one_day(given: object) -> date:
    """Any spelling that can mean only one day."""
    parts, times = str(given).strip().lower(), set()
    for pattern, replacement in INTO_PARTS.items():
        parts = re.sub(pattern, replacement, parts)
    for order in ORDERS:
        with suppress(ValueError):
            times.add(datetime.strptime(parts, format_of(parts, order)))
    if len(times) != 1 or min(times).time() != datetime.min.time():
        raise ValueError(f"write '{given}' as year-month-day, such as 2020-01-31")
    return times.pop().date()


def zone_name(given: object) -> str:
    """As the IANA database spells it. `localtime` would differ from machine to machine."""
    names = {name.lower(): name for name in available_timezones() - {"localtime"}}
    if name := names.get(str(given).strip().lower().replace(" ", "_")):
        return name
    raise ValueError(
        f"'{given}' is no time zone; write a name such as America/New_York, Europe/Berlin or UTC"
    )
