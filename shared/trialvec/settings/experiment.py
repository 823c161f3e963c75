"""The experiment: every choice of a study, validated."""

from contextlib import suppress
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from trialvec.runtime.errors import suggestion
from trialvec.settings.embeddings import Bert, FastText, Pooling, Word2Vec
from trialvec.settings.estimators import Estimator, Primary, Seeds
from trialvec.settings.policy import Policy
from trialvec.settings.records import Cohort, RecordFiles
from trialvec.settings.section import Located, Section, one_of
from trialvec.settings.sources import Documents, Simulate, Trials, Urls, Vocabulary
from trialvec.study.arms import ARMS, default_arms
from trialvec.study.embeddings import DEFAULT_EMBEDDING, EMBEDDINGS, FOR_CONCEPTS, PRETRAINED, Recipe, Usage
from trialvec.study.estimators import STOCK
from trialvec.study.groups import FEWEST_PATIENTS_SHOWN, attribute_of, parts_of, read_group, usual_reference
from trialvec.study.outcomes import DEFAULT_OUTCOMES, OUTCOMES, Outcome

PROTOCOL_DEFAULTS: dict[str, dict[str, Any]] = {
    "strict": {"arms": default_arms("strict"), "seeds": {"embedding": 5, "estimator": 1}},
    "published": {
        "arms": default_arms("published"),
        "seeds": {"embedding": 1, "estimator": 5},
        **{name: embedding.published for name, embedding in EMBEDDINGS.items()},
    },
}

# `a,b` on a command line means the list [a, b].
Listed = BeforeValidator(lambda given: given.split(",") if isinstance(given, str) else given)
Distinct = AfterValidator(lambda names: tuple(dict.fromkeys(names)))
ArmName = Annotated[str, one_of(*ARMS)]
Group = Annotated[str, BeforeValidator(read_group)]
OutcomeName = Annotated[str, one_of(*OUTCOMES)]
EmbeddingName = Annotated[str, one_of(*EMBEDDINGS)]


def merged(base: Any, changes: Any) -> Any:
    """`changes` laid over `base`: mappings are merged key by key, and anything else is replaced."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: merged(base.get(key), value) for key, value in changes.items()}


class Weighting(NamedTuple):
    """What sets the repeats for one model of each arm."""

    group: str
    reference: str
    policy: Policy


class Experiment(Section):
    name: str = Field(pattern=r"^\w[\w .+-]*$", max_length=100, description="By default, the file's name.")
    description: str = Field("", description="For readers of the file.")
    protocol: Annotated[str, one_of("strict", "published")] = Field(
        "strict", description="`published` does what the papers did, and gives no verdict."
    )
    group: Group = Field(
        "black", description="The target group, whose enrolment sets the repeats. A list is an intersection."
    )
    reference: Group = Field(description="The group that the target is compared with.")
    intersection: Annotated[str, one_of("weights", "embeddings")] = Field(
        "weights", description="Weigh by all of a group's parts at once, or train an embedding for each."
    )

    simulate: Simulate | None = Field(None, description="Made-up files for each role with no path or source.")
    trials: Trials = Field(Trials(), description="The enrolment of trials.")
    documents: Documents = Field(Documents(), description="The texts to train on.")
    records: RecordFiles = Field(RecordFiles(), description="The patients.")
    vocabulary: Vocabulary = Field(Vocabulary(), description="Diseases, and the titles of codes.")
    urls: Urls = Field(Urls(), description="Where downloads come from.")
    prevalence: Located = Field(
        Located(), description="A table of the group's share of each disease's patients, for the audit."
    )

    concepts: bool = Field(False, description="Whether diseases become concept ids, in text and records.")
    policy: Policy = Field(
        Policy(), description="From enrolment to repeats. The default is the race paper's."
    )
    policies: dict[Group, Policy] = Field(
        {}, description="With `intersection: embeddings`, a part's own policy, in place of `policy`."
    )
    arms: Annotated[tuple[ArmName, ...], Listed, Distinct] = Field(
        min_length=1,
        description=f"By default `{'`, `'.join(default_arms('strict'))}`; "
        f"under `published`, `{'`, `'.join(default_arms('published'))}`.",
    )
    embeddings: Annotated[tuple[EmbeddingName, ...], Listed, Distinct] = Field(
        (DEFAULT_EMBEDDING,), min_length=1, description="Each gets its own verdict."
    )
    fasttext: FastText = Field(FastText(), description="Its training.")
    word2vec: Word2Vec = Field(Word2Vec(), description="Its training.")
    bert: Bert = Field(Bert(), description="The model, and its training.")
    pooling: Pooling = Field(Pooling(), description="From vectors of titles to features.")

    outcomes: Annotated[tuple[OutcomeName, ...], Listed, Distinct] = Field(
        DEFAULT_OUTCOMES, description="With none, the experiment is an audit alone, and trains nothing."
    )
    cohort: Cohort = Field(Cohort(), description="The examples of the outcomes of stays.")
    primary: dict[OutcomeName, Primary] = Field(description="By outcome, what its verdict rests on.")
    estimators: Annotated[tuple[Estimator, ...], Listed] = Field((), description="Beside the primary ones.")
    seeds: Seeds = Field(description="How often each thing is repeated.")
    smallest_count: int = Field(
        FEWEST_PATIENTS_SHOWN,
        ge=1,
        le=1000,
        description="A report hides smaller counts of patients, and rounds the rest to multiples of this.",
    )

    @property
    def attribute(self) -> str:
        return attribute_of(self.group)

    @property
    def has_records(self) -> bool:
        return bool(self.records.path or self.records.source or self.simulate)

    @property
    def reads_records(self) -> bool:
        """An audit alone does only for the shares of patients, and can do without."""
        return bool(self.outcomes) or (self.has_records and not self.prevalence.path)

    @property
    def weightings(self) -> list[Weighting]:
        if self.intersection == "weights":
            return [Weighting(self.group, self.reference, self.policy)]
        # A part that the reference shares, as White women share `female`, gets its usual reference.
        return [
            Weighting(
                part, usual_reference(part) if other == part else other, self.policies.get(part, self.policy)
            )
            for part, other in zip(parts_of(self.group), parts_of(self.reference), strict=True)
        ]

    @property
    def downloads(self) -> dict[str, str]:
        """The named sources, by role. A path takes the place of any, and `simulate` that of a default."""
        usual = {"trials": "registry", "documents": "pubmed"}
        if vocabulary := "terminologies" if self.concepts else self.records.titles:
            usual["vocabulary"] = vocabulary
        sections = {role: getattr(self, role) for role in ("trials", "documents", "records", "vocabulary")}
        return {
            role: name
            for role, section in sections.items()
            if not section.path and (name := section.source or (not self.simulate and usual.get(role)))
        }

    @property
    def oversamples(self) -> bool:
        return self.protocol == "published" and self.cohort.paper == "race"

    @property
    def pretrained(self) -> dict[str, Bert]:
        """The settings of each of its embeddings that starts from a pretrained model."""
        return {name: getattr(self, name) for name in self.embeddings if name in PRETRAINED}

    def recipe(self, embedding: str) -> Recipe:
        usage = Usage(embedding, self.protocol == "published", self.pooling.kind == "joined")
        return EMBEDDINGS[embedding].recipe(getattr(self, embedding), usage)

    def outcome(self, name: str) -> Outcome:
        """What a name among its `outcomes` stands for."""
        return OUTCOMES[name]

    def estimators_for(self, outcome: str) -> list[Estimator]:
        """The listed estimators that suit the outcome, and its primary one."""
        listed = [estimator for estimator in self.estimators if estimator.kind == self.outcome(outcome).kind]
        primary = self.primary[outcome].estimator
        if any(estimator.name == primary for estimator in listed):
            return listed
        return [*listed, Estimator.model_validate(primary)]

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        """Fills in the defaults that depend on other keys. A wrong name is left for its own check."""
        protocol = str(given.get("protocol")).strip().lower()
        group = "black"
        with suppress(ValueError):
            group = read_group(given.get("group"))
        defaults = PROTOCOL_DEFAULTS.get(protocol, PROTOCOL_DEFAULTS["strict"]) | {
            "reference": usual_reference(group),
            "primary": {name: outcome.primary for name, outcome in OUTCOMES.items()},
        }
        if isinstance(given.get("primary"), dict):
            given = given | {"primary": {str(name).lower(): keys for name, keys in given["primary"].items()}}
        return merged(defaults, given)

    @model_validator(mode="after")
    def _weighable(self) -> Self:
        if self.reference == self.group or attribute_of(self.reference) != self.attribute:
            raise ValueError(f"reference: name a group of {self.attribute} other than '{self.group}'")
        if self.intersection == "embeddings" and len(parts_of(self.group)) == 1:
            raise ValueError("intersection: 'embeddings' needs a group of parts, such as [black, female]")
        for part in self.policies:
            if self.intersection != "embeddings" or part not in parts_of(self.group):
                raise ValueError(f"policies.{part}: name a part of group, and set intersection to embeddings")
        usual, own = Policy(), {f"policies.{part}": policy for part, policy in self.policies.items()}
        for key, policy in ({"policy": self.policy} | own).items():
            if policy.rule == "steps" and policy.measure == "count" and policy.steps == usual.steps:
                raise ValueError(f"{key}.steps: the default edges are for ratios; give edges in people")
            if policy.rule == "steps" and (policy.scale, policy.most) != (usual.scale, usual.most):
                raise ValueError(
                    f"{key}: 'scale' and 'most' do nothing to steps; set {key}.rule to linear or log"
                )
        return self

    @model_validator(mode="after")
    def _combinable(self) -> Self:
        for arm in self.arms:
            if ARMS[arm].vectors == "untouched" and not self.pretrained:
                titles = " or ".join(EMBEDDINGS[name].title for name in PRETRAINED)
                names = " or ".join(map(repr, PRETRAINED))
                raise ValueError(
                    f"arms: only {titles} has a '{arm}' arm; remove it, or add {names} to embeddings"
                )
        for outcome in map(self.outcome, self.outcomes):
            if self.protocol == "published" and (same := outcome.published_as):
                raise ValueError(
                    f"outcomes: under 'published' the folds of {same} are over pairs; name only that"
                )
        for embedding in map(EMBEDDINGS.__getitem__, self.embeddings):
            if self.concepts and not embedding.of_words:
                raise ValueError(
                    f"concepts: {embedding.title} would split an id into digits; "
                    f"use {FOR_CONCEPTS}, or set concepts to false"
                )
        return self

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.concepts and (self.prevalence.path or not self.outcomes):
            key = "prevalence.path is for an audit" if self.outcomes else "outcomes: none makes this an audit"
            raise ValueError(f"{key}, which needs diseases; set concepts to true")
        if self.concepts and self.vocabulary.source == "icd9-titles":
            raise ValueError("vocabulary.source: concepts need more than titles; set it to terminologies")
        names = [estimator.name for estimator in self.estimators]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"estimators: '{name}' is listed twice; give each its own name")
        kinds = {name: stock.kind for name, stock in STOCK.items()}
        kinds |= {estimator.name: estimator.kind for estimator in self.estimators}
        for outcome, primary in self.primary.items():
            kind, metrics = self.outcome(outcome).kind, self.outcome(outcome).metrics
            allowed = {"estimator": [name for name in kinds if kinds[name] == kind], "metric": metrics}
            for key, choices in allowed.items():
                if (value := getattr(primary, key)) not in choices:
                    hint = suggestion(value, choices)
                    raise ValueError(f"primary.{outcome}.{key}: '{value}' is not one for {kind}; {hint}")
        return self
