"""What is fitted, how often, and what the verdict rests on."""

from itertools import product
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, JsonValue, model_validator

from trialvec.runtime.errors import suggestion
from trialvec.settings.paths import IsPath
from trialvec.settings.section import Section
from trialvec.study.estimators import FAST, STOCK, Kind


class Lstm(Section):
    """The `params` of the estimator `LSTM`. The first three are the gender paper's."""

    hidden: int = Field(100, ge=1, le=4096, description="The size of its state.")
    trained_dimensions: int = Field(10, ge=1, le=4096, description="Beside the embedding's frozen ones.")
    epochs: int = Field(10, ge=1, le=1000, description="Passes over the training patients.")
    batch_size: int = Field(32, ge=1, description="Patients per step.")
    learning_rate: float = Field(1e-3, gt=0, lt=1, description="Adam's.")
    most_steps: int = Field(200, ge=1, description="It reads a patient's latest diseases, up to so many.")


class Estimator(Section):
    """One of the paper's estimators by its name, or any scikit-learn-compatible class."""

    model_config = ConfigDict(serialize_by_alias=True)

    name: str = Field(description="A built-in one, or your name for your `class`.")
    path: str = Field(alias="class", pattern=r"^\w+(\.\w+)+$", description="Such as `sklearn.svm.SVR`.")
    file: Annotated[str | None, IsPath()] = Field(
        None,
        pattern=r"\.py$",
        description="The Python file that holds `class`, local or `s3://`. By default, one beside the "
        "experiment that is named for the class's module; with none, the class must be installed.",
    )
    kind: Kind = Field(description="Which outcomes it is for.")
    params: dict[str, JsonValue] = Field({}, description="Arguments of the class, over the paper's.")
    grid: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = Field(
        {}, description="Values to sweep; the best on validation patients is reported."
    )
    fast: bool = Field(
        description="Whether a faster class of the same method may stand in, which it never does under "
        "`published`. On by default where there is one and no `class` is named.",
    )

    @model_validator(mode="before")
    @classmethod
    def _from_stock(cls, given: Any) -> Any:
        given = {"name": given} if isinstance(given, str) else given
        if not isinstance(given, dict) or "name" not in given:
            return given
        if "class" in given:
            return {"fast": False} | given
        name = next((name for name in STOCK if name.lower() == str(given["name"]).strip().lower()), None)
        if name is None:
            hint = suggestion(str(given["name"]), STOCK)
            raise ValueError(f"'{given['name']}' is no built-in estimator and has no 'class'; {hint}")
        stock, params = STOCK[name], given.get("params") or {}
        params = stock.params | params if isinstance(params, dict) else params
        defaults = {"class": stock.path, "kind": stock.kind, "fast": name in FAST}
        return defaults | given | {"name": name, "params": params}

    @model_validator(mode="after")
    def _our_lstm(self) -> Self:
        if self.kind == "sequence":
            if self.path != STOCK["LSTM"].path or self.file:
                raise ValueError("the only estimator of the kind 'sequence' is LSTM")
            for candidate in self.candidates():
                Lstm.model_validate(self.params | candidate)
        return self

    def candidates(self) -> list[dict[str, JsonValue]]:
        """The points of the grid; one empty point where there is no grid."""
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]


class Primary(Section):
    """What an outcome's verdict rests on, named before the run."""

    estimator: str = Field(description="A built-in one, or one of `estimators`.")
    metric: str = Field(description="`mae` or `mse` for days, and otherwise `auroc` or `accuracy`.")
    margin: float = Field(gt=0, description="The smallest difference that matters.")


class Seeds(Section):
    embedding: int = Field(ge=1, le=1000, description="Models per arm: 5, or under `published` 1.")
    estimator: int = Field(ge=1, le=1000, description="Fits per model: 1, or under `published` 5.")
