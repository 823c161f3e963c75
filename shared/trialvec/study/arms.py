"""The table of arms, in the order that a report shows them. The corpus job has their rules of repeats."""

from typing import Literal, NamedTuple


class Arm(NamedTuple):
    meaning: str
    # What the verdict does with it. There is one floor, one baseline and one treatment. The treatment has
    # to beat the baseline and every control; an arm that is `beside` them is compared, and decides nothing.
    role: Literal["floor", "beside", "baseline", "treatment", "control"]
    vectors: Literal["absent", "untouched", "trained"] = "trained"
    default_under: tuple[str, ...] = ("strict",)  # protocols

    # Of a trained arm's corpus. Arms that agree in the first four share their models.
    rule: str = ""
    follows_policy: bool = True  # if not, every policy shares this arm, and it is quick to train
    seeded: bool = False  # whether each embedding seed has a corpus of its own
    reads_text: bool = False  # whether its rule is given each document's text
    # Whether it is the treatment's repeats, assigned at random. The treatment is then one more such deal,
    # and the interval against this arm covers the spread between deals.
    dealt: bool = False


_BOTH = ("strict", "published")
ARMS = {
    "none": Arm("no embedding", "floor", "absent", _BOTH),
    "pretrained": Arm("the pretrained model untouched", "beside", "untouched", ()),
    "neutral": Arm("each document once", "baseline", default_under=_BOTH, rule="once", follows_policy=False),
    "weighted": Arm("repeats by the policy", "treatment", default_under=_BOTH, rule="by_policy"),
    "matched": Arm(
        "every document equally often, with as many tokens as weighted", "control", rule="even", seeded=True
    ),
    "shuffled": Arm(
        "the weighted repeats dealt at random among documents of like trial size and length",
        "control",
        rule="by_size_and_length",
        seeded=True,
        dealt=True,
    ),
}


def _in_role(role: str) -> tuple[str, ...]:
    return tuple(name for name, arm in ARMS.items() if arm.role == role)


(FLOOR,), (BASELINE,), (TREATMENT,) = map(_in_role, ("floor", "baseline", "treatment"))
CONTROLS, BESIDE = _in_role("control"), _in_role("beside")
RIVALS = (BASELINE, *CONTROLS)


def default_arms(protocol: str) -> tuple[str, ...]:
    return tuple(name for name, arm in ARMS.items() if protocol in arm.default_under)
