"""What the sections of a recipe have in common."""

import re
import unicodedata
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from ..core.errors import suggestion


def _plain_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    if not re.fullmatch(r"\w[\w .+-]{0,99}", name):
        raise ValueError("a name has up to 100 letters, digits, spaces and . _ + -")
    return name


def require_distinct(names: list[str], what: str) -> None:
    seen: set[str] = set()
    for name in names:
        if name.casefold() in seen:
            raise ValueError(f"two {what}s are named '{name}'; rename one")
        seen.add(name.casefold())


def _without_point(value: Any) -> Any:
    if isinstance(value, str) and "." in value:
        raise ValueError(f"write {value} as a whole number, with no point")
    return value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Name = Annotated[Text, AfterValidator(_plain_name)]
Count = Annotated[int, Field(gt=0), BeforeValidator(_without_point)]
Keyword = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Listed = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {suggestion(str(key), cls.model_fields)}")
        return {} if data is None else data
