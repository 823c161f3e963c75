"""How embeddings are trained, and how their vectors are pooled."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from trialvec.settings.paths import IsPath
from trialvec.settings.section import Located, Section, one_of


class Word2Vec(Section):
    dimensions: int = Field(40, ge=1, le=4096, description="Of a vector.")
    window: int = Field(10, ge=1, description="Words of context on each side.")
    min_count: int = Field(1, ge=1, description="Rarer words get no vector.")
    epochs: int = Field(15, ge=1, description="Passes over the arm's corpus.")
    trainer: Annotated[str, one_of("fast", "gensim")] = Field(
        "fast", description="trialvec's own, or gensim, which is the default under `published`."
    )


class FastText(Word2Vec):
    dimensions: int = Field(100, ge=1, le=4096, description="Of a vector.")
    epochs: int = Field(20, ge=1, description="Passes over the arm's corpus.")


class BertTraining(Section):
    """The defaults are the race paper's, where it gives them."""

    epochs: int = Field(2, ge=1, le=1000, description="Passes over the arm's corpus.")
    learning_rate: float = Field(1e-4, gt=0, lt=1, description="At the first step; it falls to 0.")
    masked: float = Field(0.15, gt=0, lt=1, description="The share of tokens to predict.")
    batch_size: int = Field(32, ge=1, description="Passages per step, on any device.")
    held_out: float = Field(0.02, gt=0, le=0.5, description="The share of documents that no arm trains on.")
    max_tokens: int = Field(128, ge=8, description="The longest passage or text that the model sees.")


class Bert(BertTraining, Located):
    path: Annotated[str | None, IsPath("model")] = Field(
        None, description="A local file or folder, or an `s3://` address."
    )
    model: str = Field(
        "microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract-fulltext",
        description="A model on the Hugging Face hub. A folder in `path` takes its place.",
    )
    revision: str = Field("main", description="A branch, tag or commit of `model`.")
    layers: int = Field(2, ge=1, description="How many of the last layers a vector is the mean of.")

    @model_validator(mode="before")
    @classmethod
    def _folder_first(cls, given: Any) -> Any:
        """So that provenance names no hub model that was not used."""
        return (
            given | {"model": "", "revision": ""} if isinstance(given, dict) and given.get("path") else given
        )


class Pooling(Section):
    kind: Annotated[str, one_of("per_code", "joined", "recent")] = Field(
        "per_code", description="How a field's titles become one vector."
    )
    combine: Annotated[str, one_of("mean", "sum")] = Field("mean", description="Of a field's codes.")
