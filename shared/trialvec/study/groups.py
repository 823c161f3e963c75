"""The attributes and groups that trials and records are both read into.

An intersection is a group like any other: `black+female` is a group of the attribute `race+sex`.
"""

import re
from itertools import product

from trialvec.runtime.errors import suggestion

GROUPS = {
    "race": ("white", "black", "asian", "native_american", "pacific_islander", "multiple", "other"),
    "ethnicity": ("hispanic", "not_hispanic"),
    "sex": ("female", "male"),
    "age": ("older", "younger"),
}
ATTRIBUTE_OF = {group: attribute for attribute, groups in GROUPS.items() for group in groups}
OLDER_FROM = 65
# Each band's youngest age. The edges are decades, so that the UCI file's own bands fit.
AGE_BANDS = {"18-39": 18, "40-49": 40, "50-59": 50, "60-69": 60, "70-79": 70, "80+": 80}
FEWEST_PATIENTS_SHOWN = 11


def parts_of(name: str) -> list[str]:
    """Of a group or an attribute. One that is no intersection is its own only part."""
    return name.split("+")


def attribute_of(group: str) -> str:
    return "+".join(ATTRIBUTE_OF[part] for part in parts_of(group))


def groups_of(attribute: str) -> list[str]:
    return ["+".join(parts) for parts in product(*(GROUPS[part] for part in parts_of(attribute)))]


def usual_reference(group: str) -> str:
    """The first other group of each attribute: White for Black, and White men for Black women."""
    return "+".join(
        next(other for other in GROUPS[ATTRIBUTE_OF[part]] if other != part) for part in parts_of(group)
    )


def read_group(given: object) -> str:
    """A group's one name, from a list or a text of its parts in any order and letter case."""
    typed = given if isinstance(given, list) and given else re.split("[+,]", str(given))
    parts = [str(part).strip().lower() for part in typed]
    for part in parts:
        if part not in ATTRIBUTE_OF:
            raise ValueError(f"'{part}' is not known; {suggestion(part, ATTRIBUTE_OF)}")
    if len({ATTRIBUTE_OF[part] for part in parts}) < len(parts):
        raise ValueError("an intersection takes at most one group of each attribute, such as [black, female]")
    return "+".join(sorted(parts, key=ATTRIBUTE_OF.__getitem__))  # as spoken: older Black female
