"""Rules across fields. Each is stated for the API server and for a laptop side by side, so they cannot drift apart."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from pydantic import GetJsonSchemaHandler, model_validator
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from terminal_universe.api.base import Schema


@dataclass(frozen=True)
class Rule:
    message: str
    cel: str
    holds: Callable[[Any], bool] | None = None
    """None for a rule about changes, which only an API server sees."""


def exactly_one(*fields: str) -> Rule:
    return Rule(
        f"give exactly one of {', '.join(fields)}",
        f"[{', '.join(f'has(self.{field})' for field in fields)}].exists_one(given, given)",
        lambda model: sum(getattr(model, field) is not None for field in fields) == 1,
    )


class Ruled(Schema):
    rules: ClassVar[tuple[Rule, ...]] = ()

    @model_validator(mode="after")
    def _obey_rules(self) -> Self:
        for rule in self.rules:
            if rule.holds and not rule.holds(self):
                raise ValueError(rule.message)
        return self

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        schema = handler(core_schema)
        if rules := cls.published_rules():
            validations = [{"rule": rule.cel, "message": rule.message} for rule in rules]
            handler.resolve_ref_schema(schema)["x-kubernetes-validations"] = validations
        return schema

    @classmethod
    def published_rules(cls) -> tuple[Rule, ...]:
        return cls.rules
