"""Trials as the tables of AACT's pipe-delimited export."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

HEADERS = {
    "studies": """nct_id nlm_download_date_description study_first_submitted_date results_first_submitted_date
        disposition_first_submitted_date last_update_submitted_date study_first_submitted_qc_date
        study_first_posted_date study_first_posted_date_type results_first_submitted_qc_date
        results_first_posted_date results_first_posted_date_type disposition_first_submitted_qc_date
        disposition_first_posted_date disposition_first_posted_date_type last_update_submitted_qc_date
        last_update_posted_date last_update_posted_date_type start_month_year start_date_type start_date
        verification_month_year verification_date completion_month_year completion_date_type completion_date
        primary_completion_month_year primary_completion_date_type primary_completion_date target_duration
        study_type acronym baseline_population brief_title official_title overall_status last_known_status
        phase enrollment enrollment_type source limitations_and_caveats number_of_arms number_of_groups
        why_stopped has_expanded_access expanded_access_type_individual expanded_access_type_intermediate
        expanded_access_type_treatment has_dmc is_fda_regulated_drug is_fda_regulated_device
        is_unapproved_device is_ppsd is_us_export biospec_retention biospec_description ipd_time_frame
        ipd_access_criteria ipd_url plan_to_share_ipd plan_to_share_ipd_description created_at updated_at""",
    "conditions": "id nct_id name downcase_name",
    "result_groups": "id nct_id ctgov_group_code result_type title description",
    "baseline_counts": "id nct_id result_group_id ctgov_group_code units scope count",
    "baseline_measurements": """id nct_id result_group_id ctgov_group_code classification category title
        description units param_type param_value param_value_num dispersion_type dispersion_value
        dispersion_value_num dispersion_lower_limit dispersion_upper_limit explanation_of_na""",
}
FREE_LABELS = {
    "white": ("White", "Caucasian", "White, non-Hispanic", "White - White/Caucasian/European Heritage"),
    "black": ("Black", "African American", "Black, non-Hispanic", "African American/African Heritage"),
    "asian": ("Asian", "Asian - East Asian Heritage"),
    "unknown": ("Unknown", "Missing", "Not reported"),
}
CUSTOMISED = "Race/Ethnicity, Customized"
ROWS_PER_TRIAL = 100  # room for one trial's ids in any table


class MadeUpMeasure(NamedTuple):
    title: str
    counts: dict[str, int]
    label_in: str = "category"
    units: str = "Participants"
    param_type: str = "Count of Participants"


def tables(rng: Generator, trials: pd.DataFrame, studied: pd.DataFrame) -> dict[str, pd.DataFrame]:
    names = studied["name"].str.capitalize().to_numpy()
    conditions = trials[["nct_id", "conditions"]].explode("conditions").drop_duplicates()
    conditions["name"] = names[conditions["conditions"].astype(int)]
    conditions["downcase_name"] = conditions["name"].str.lower()
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in HEADERS}
    for trial in trials[trials["status"] != "Recruiting"].itertuples():
        for name, row in _baseline(rng, trial):
            rows[name].append(row)
    found = {name: pd.DataFrame(rows[name], dtype=object) for name in HEADERS}
    found |= {"studies": _studies(trials, studied), "conditions": conditions}
    first = trials["number"].iloc[0] * ROWS_PER_TRIAL + 1
    for name in ("conditions", "baseline_counts", "baseline_measurements"):
        found[name]["id"] = first + np.arange(len(found[name]))
    return {name: table.reindex(columns=HEADERS[name].split()) for name, table in found.items()}


def _studies(trials: pd.DataFrame, studied: pd.DataFrame) -> pd.DataFrame:
    main = studied.loc[trials["conditions"].str[0]].reset_index()
    title = main["drug"].str.capitalize() + " in " + main["name"].str.capitalize()
    ended = trials["status"] != "Recruiting"

    def after(days: int) -> pd.Series:
        return trials["submitted"] + pd.Timedelta(days=days)

    return pd.DataFrame(
        {
            "nct_id": trials["nct_id"],
            "study_first_submitted_date": after(0),
            "study_first_posted_date": after(5),
            "start_date": after(30),
            "primary_completion_date": after(600).where(ended),
            "completion_date": after(700).where(ended),
            "results_first_submitted_date": after(1000).where(ended),
            "results_first_posted_date": after(1030).where(ended),
            "study_type": trials["study_type"],
            "brief_title": title,
            # A pipe inside a field makes the exporter quote it.
            "official_title": ("A Study of " + title).where(trials["number"] % 50 > 0, title + " | Part B"),
            "overall_status": trials["status"],
            "phase": trials["phase"].where(trials["study_type"] == "Interventional"),
            "enrollment": trials["total"],
            "enrollment_type": np.where(ended, "Actual", "Anticipated"),
            "source": "Simulated Sponsor",
            "number_of_arms": trials["arms"],
            "has_expanded_access": "f",
        }
    )


def _baseline(rng: Generator, trial: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """A trial of several arms has a total beside them, which only `result_groups` names."""
    arms = (trial.total + np.arange(trial.arms)) // trial.arms
    titles = ["Treatment", "Placebo", "ALL Doses"][: trial.arms] + ["Total"] * (trial.arms > 1)
    sizes = [*arms, trial.total]
    groups = []
    for place, title in enumerate(titles):
        group_id = trial.number * ROWS_PER_TRIAL + place + 1
        group = {"nct_id": trial.nct_id, "ctgov_group_code": f"BG{place:03}", "result_group_id": group_id}
        groups.append(group)
        yield "result_groups", group | {"id": group_id, "result_type": "Baseline", "title": title}
        yield "baseline_counts", group | {"units": "Participants", "scope": "overall", "count": sizes[place]}
        mean = round(45 + 30 * trial.older / trial.total, 1)
        age = {"title": "Age, Continuous", "units": "years", "param_type": "Mean"}
        yield "baseline_measurements", group | age | {"param_value": mean, "param_value_num": mean}
    for measure in _measures(rng, trial):
        for group, counts in zip(groups, _by_arm(rng, list(measure.counts.values()), arms), strict=False):
            values = (100 * counts / counts.sum()).round(1) if "percent" in measure.units else counts
            shared = group | {key: getattr(measure, key) for key in ("title", "units", "param_type")}
            for label, value in zip(measure.counts, values.tolist(), strict=True):
                cell = {measure.label_in: label, "param_value": value, "param_value_num": float(value)}
                yield "baseline_measurements", shared | cell


def _by_arm(rng: Generator, counts: list[int], arms: np.ndarray) -> Iterator[np.ndarray]:
    """The counts of each arm, and then those of the whole trial."""
    left = np.array(counts)
    for size in arms:
        drawn = rng.multivariate_hypergeometric(left, size)
        left -= drawn
        yield drawn
    yield np.array(counts)


def _measures(rng: Generator, trial: Any) -> Iterator[MadeUpMeasure]:
    total = trial.total
    ages = {"<=18 years": 0, "Between 18 and 65 years": total - trial.older, ">=65 years": trial.older}
    yield MadeUpMeasure("Age, Categorical", ages)
    yield MadeUpMeasure("Sex: Female, Male", {"Female": trial.female, "Male": total - trial.female})
    if trial.race_table == "standard":
        ethnicity = {"Hispanic or Latino": trial.hispanic, "Not Hispanic or Latino": total - trial.hispanic}
        yield MadeUpMeasure("Ethnicity (NIH/OMB)", ethnicity | {"Unknown or Not Reported": 0})
        races = {
            "American Indian or Alaska Native": 0,
            "Asian": trial.asian,
            "Native Hawaiian or Other Pacific Islander": 0,
            "Black or African American": trial.black,
            "White": trial.white,
            "More than one race": 0,
            "Unknown or Not Reported": trial.unknown,
        }
        yield MadeUpMeasure("Race (NIH/OMB)", races)
    elif trial.race_table == "vague":
        yield MadeUpMeasure(CUSTOMISED, {"White": trial.white, "Non-White": total - trial.white})
    elif trial.race_table:
        # Free labels lie in another column, and leave out a race that nobody had.
        counts = {str(rng.choice(names)): getattr(trial, race) for race, names in FREE_LABELS.items()}
        units = "percentage of participants" if trial.race_table == "percent" else "participants"
        listed = {label: count for label, count in counts.items() if count}
        yield MadeUpMeasure(CUSTOMISED, listed, "classification", units, "Number")
