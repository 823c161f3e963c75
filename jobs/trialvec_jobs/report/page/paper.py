"""The values that the papers report, to stand beside ours under the `published` protocol.

Liu et al., "Can Race-sensitive Biomedical Embeddings Improve Healthcare Predictive Models?",
AMIA Informatics Summit 2023, Tables 2 to 5; and under names that begin with GENDER, Agmon et al.,
"Gender-sensitive word embeddings for healthcare", JAMIA 2022.
"""

from trialvec.settings.experiment import Experiment

GENDER_TABLE_1 = [("neutral", 0.737, 0.814), ("weighted", 0.776, 0.860)]
GENDER_NOTE = (
    "Rows marked “paper” are those of Agmon et al. (2022), from private records, so they need not agree."
)
GENDER_FIGURE_NUMBERS = {"los": 5, "icu_readmission": 6}
GENDER_FIGURES = {
    "los": "On all of MIMIC-III, Agmon et al. (2022) had 4.65 with neutral and 4.60 with weighted in all "
    "patients, 4.66 and 4.59 in women, and 4.64 and 4.60 in men.",
    "icu_readmission": "On all of MIMIC-III, Agmon et al. (2022) had 0.67 with neutral and 0.69 with "
    "weighted in women.",
}

ICU_STAYS, ABSTRACTS = 76_540, 8_615
DATA = f"MIMIC-IV 1.0 ({ICU_STAYS:,} ICU stays) and {ABSTRACTS:,} PubMed abstracts"

# The paper's first bin joins our first two, and it leaves out the trials that lie on an edge.
TABLE_2 = [
    ("x < 0.1", 2912, 4951),
    ("0.1 < x ≤ 0.2", 711, 1109),
    ("0.2 < x ≤ 0.4", 695, 1055),
    ("0.4 < x ≤ 0.8", 412, 598),
    ("x > 0.8", 640, 1014),
]

# Pairs are (MAE, MSE) or (accuracy, AUROC). In order: no embedding; FastText neutral, weighted and the
# Mann-Whitney p-value; the same for BERT.
_TABLES_3_AND_4 = """
icu_los LinearRegression 2.459 18.693  2.184 13.386 2.205 13.418 nan  2.037 11.557 2.002 11.169 nan
icu_los ElasticNet 2.512 19.250  2.436 18.504 2.424 18.404 nan  2.347 17.352 2.343 17.238 nan
icu_los GradientBoostingRegressor 2.461 18.756  2.048 13.883 2.034 13.800 .008  2.008 12.875 1.995 12.700 .008
icu_los LGBMRegressor 2.458 18.788  1.772 10.507 1.732 10.029 nan  1.816 11.086 1.797 10.921 nan
icu_los LinearSVR 2.115 20.693  1.925 16.601 2.078 17.218 .056  1.747 11.439 1.782 10.775 1
icu_los MLPRegressor 2.483 18.794  1.901 10.922 1.876 10.760 .421  1.721 10.144 1.697 9.964 .310
icu_los PassiveAggressiveRegressor 3.671 30.648 3.251 21.584 3.556 23.654 .841 2.481 13.354 2.308 12.686 .421
icu_los XGBRegressor 2.486 19.323  1.975 11.565 1.978 11.422 nan  1.906 12.430 1.881 12.350 nan
icu_los average 2.581 20.618  2.186 14.619 2.235 14.838 nan  2.008 12.529 1.975 12.225 nan
icu_readmission KNeighborsClassifier .6306 .630  .7400 .792 .7490 .796 nan  .6760 .753 .6810 .758 nan
icu_readmission AdaBoostClassifier .6545 .644  .7615 .803 .7491 .805 nan  .7267 .765 .7140 .758 nan
icu_readmission DecisionTreeClassifier .6578 .507  .7424 .615 .7316 .592 .079  .7256 .579 .7285 .582 .095
icu_readmission LinearSVC .6181 .634  .7918 .825 .7875 .823 nan  .7435 .780 .7498 .785 nan
icu_readmission LogisticRegression .6228 .636  .7319 .782 .7295 .785 nan  .7353 .774 .7443 .777 nan
icu_readmission MLPClassifier .6389 .646  .7543 .800 .7513 .802 .690  .7347 .788 .7343 .792 1
icu_readmission RandomForestClassifier .6888 .578  .8169 .808 .8174 .808 .841  .8048 .764 .8044 .765 1
icu_readmission RidgeClassifier .6057 .632  .7875 .812 .7846 .813 nan  .7377 .772 .7425 .775 nan
icu_readmission SGDClassifier .6205 .636  .5882 .738 .6654 .749 .421  .7233 .792 .7269 .797 .841
icu_readmission average .6375 .616  .7461 .775 .7517 .775 nan  .7342 .752 .7362 .754 nan
"""

# Neutral's pair, then weighted's.
TABLE_5 = {
    ("icu_los", "bert"): {"black": (1.711, 11.565, 1.594, 10.256), "white": (1.684, 9.390, 1.634, 8.862)},
    ("icu_readmission", "fasttext"): {
        "black": (0.753, 0.816, 0.754, 0.817),
        "white": (0.793, 0.825, 0.787, 0.823),
    },
}
TABLE_5_ESTIMATORS = {"icu_los": "MLPRegressor", "icu_readmission": "LinearSVC"}


def by_estimator(outcome: str, embedding: str) -> dict[str, list[float]]:
    """The pairs of none, neutral and weighted, then the p-value. Empty for what the paper did not run."""
    columns = {"fasttext": slice(2, 7), "bert": slice(7, 12)}.get(embedding)
    rows = [line.split() for line in _TABLES_3_AND_4.strip().splitlines()]
    return {
        estimator: [float(value) for value in values[:2] + values[columns]]
        for found, estimator, *values in rows
        if found == outcome and columns
    }


def is_gender_paper(experiment: Experiment) -> bool:
    return (experiment.protocol, experiment.group, experiment.concepts) == ("published", "female", True)
