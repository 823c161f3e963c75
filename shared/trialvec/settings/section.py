"""What every section is made of."""

from datetime import date
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from trialvec.io.dates import one_day
from trialvec.runtime.errors import suggestion
from trialvec.settings.paths import IsPath


def one_of(*names: str) -> BeforeValidator:
    """Accepts the names in any letter case, and suggests the nearest for anything else."""
    return BeforeValidator(partial(_known, names))


def _known(names: tuple[str, ...], value: object) -> str:
    name = str(value).strip().lower()
    if name not in names:
        raise ValueError(f"'{value}' is not known; {suggestion(name, names)}")
    return name


Day = Annotated[date, BeforeValidator(one_day)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key '{key}'; {suggestion(str(key), known)}")
        return given


class Located(Section):
    path: Annotated[str | None, IsPath()] = Field(
        None, description="A local file or folder, or an `s3://` address."
    )


class Sourced(Located):
    source: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _path_first(cls, given: Any) -> Any:
        return given | {"source": None} if isinstance(given, dict) and given.get("path") else given
