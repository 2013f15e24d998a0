"""What every model of the API, the settings and the store has in common."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

Digest = Annotated[str, Field(pattern=r"^sha256:[0-9a-f]{64}$", max_length=71)]


class Schema(BaseModel):
    """snake_case in Python, camelCase on the wire. A field's docstring is its description in a generated schema."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        extra="forbid",
        use_attribute_docstrings=True,
    )


class Document(Schema):
    """Something kept in the store, which every later release must be able to open."""

    version: Annotated[int, Field(ge=1, le=1)] = 1
    """The format's version."""
