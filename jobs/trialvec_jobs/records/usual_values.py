"""By column and meaning: the values that need no mapping. Case and punctuation do not count."""

_DIED = "dead deceased expired death dead-expired patient-died died-in-hospital"
_VISIT = """outpatient op ambulatory amb clinic clinic-visit office-visit outpatient-visit outpatient-clinic
    hospital-outpatient telehealth telemedicine telephone virtual wellness urgent-care day-case day-surgery"""
_ELECTIVE = "planned scheduled surgical-same-day-admission"
_UNPLANNED = """emergency emergent urgent non-elective unscheduled trauma trauma-center newborn observation
    ew-emer direct-emer observation-admit eu-observation direct-observation ambulatory-observation"""

USUAL_VALUES = {
    "sex": {"female": "f woman", "male": "m man", "unknown": "other"},
    "race": {
        "white": "caucasian",
        "black": "african-american black-or-african-american",
        "native_american": "american-indian-or-alaska-native",
        "pacific_islander": "native-hawaiian-or-other-pacific-islander",
        "multiple": "two-or-more-races more-than-one-race multiracial",
        "hispanic": "hispanic-or-latino",
    },
    "ethnicity": {"hispanic": "hispanic-or-latino", "not_hispanic": "non-hispanic not-hispanic-or-latino"},
    "destination": {
        "died": _DIED,
        "hospice": "hospice-home home-hospice hospice-medical-facility hospice-facility inpatient-hospice",
        # From the third line on, the rest of MIMIC's.
        "other": """home alive living routine discharged-home discharged-to-home home-or-self-care home-health
            transfer transferred nursing-home rehabilitation ama left-ama against-medical-advice
            home-health-care skilled-nursing-facility rehab chronic-long-term-acute-care against-advice
            psych-facility acute-hospital other-facility assisted-living healthcare-facility snf icf
            rehab-distinct-part-hosp long-term-care-hospital short-term-hospital disc-tran-cancer-chldrn-h
            disch-tran-to-psych-hosp left-against-medical-advi home-with-home-iv-providr
            disc-tran-to-federal-hc snf-medicaid-only-certif""",
    },
    "died": {"died": f"yes y true t 1 {_DIED}", "alive": "no n false f 0 living survived"},
    "elective": {"elective": f"yes y true 1 {_ELECTIVE}", "unplanned": f"no n false 0 {_UNPLANNED}"},
    # `Emergency` is neither: it may be a stay, or a visit to the emergency department.
    "patient_class": {
        "inpatient": "i ip imp inpatient-visit hospital-admission observation elective urgent",
        "outpatient": f"o {_VISIT}",
    },
    "admission_type": {
        "elective": _ELECTIVE,
        "unplanned": _UNPLANNED,
        "outpatient": _VISIT,
        "unknown": "inpatient other not-available information-not-available",
    },
    "version": {
        "9": "icd-9 icd-9-cm",
        "10": "icd-10 icd-10-cm",
        "other": "snomed snomed-ct",
    },
}
