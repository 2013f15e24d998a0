"""What a tool is. Its arguments are a pydantic model, whose name and docstrings are what the model reads."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from terminal_universe.api.crds import structural
from terminal_universe.api.documents import Json

RESULT_CHARACTERS = 30_000


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class ToolError(Exception):
    """The call could not be carried out. The model is told why, and goes on."""


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class Tool(Generic[A]):
    arguments: type[A]
    run: Callable[[A, str], Awaitable[str]]
    """Also given the call's id, under which the sandbox does a thing at most once."""

    @property
    def name(self) -> str:
        return self.arguments.__name__

    @property
    def definition(self) -> Json:
        return _definition(self.arguments)


AnyTool = Tool[Any]


@cache
def _definition(arguments: type[Arguments]) -> Json:
    schema = arguments.model_json_schema()
    shared = schema.pop("$defs", {})
    description = " ".join(inspect.cleandoc(schema.pop("description")).split("\n"))
    # Flat and without unions, as for a CRD, because chat templates and grammars cope badly with either.
    function = {"name": arguments.__name__, "description": description, "parameters": structural(schema, shared)}
    return {"type": "function", "function": function}


def shorten(text: str, limit: int = RESULT_CHARACTERS) -> str:
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[... output cut here ...]\n{text[-half:]}"


async def accept(_answer: Arguments, _once: str) -> str:
    """For a submit tool whose schema is all the check that it needs."""
    return "Accepted"
