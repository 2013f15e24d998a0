"""What every kind has: metadata, a frozen spec, and a status with the standard conditions."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from pydantic import ConfigDict, Field

from terminal_universe.api.base import Digest, Schema
from terminal_universe.api.endings import MESSAGE_LENGTH, Ending, Outcome
from terminal_universe.api.rules import Rule, Ruled

GROUP = "terminaluniverse.dev"
VERSION = "v1alpha1"
API_VERSION = f"{GROUP}/{VERSION}"
NAME_LENGTH = 63

Name = Annotated[str, Field(pattern=r"^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", max_length=253)]
ModelName = Annotated[str, Field(min_length=1, max_length=253)]
Word = Annotated[str, Field(max_length=253)]
Message = Annotated[str, Field(max_length=MESSAGE_LENGTH)]


def child_name(parent: str, suffix: str) -> str:
    """The same on every run, and short enough for a label."""
    name = f"{parent}-{suffix}"
    if len(name) <= NAME_LENGTH:
        return name
    tail = f"-{hashlib.sha256(parent.encode()).hexdigest()[:8]}-{suffix}"
    return parent[: NAME_LENGTH - len(tail)].rstrip("-.") + tail


class OwnerReference(Schema):
    model_config = ConfigDict(extra="ignore")

    api_version: str
    kind: str
    name: str
    uid: str
    controller: bool = False


class Metadata(Schema):
    model_config = ConfigDict(extra="ignore")

    name: Name
    namespace: Name = "default"
    uid: str = ""
    generation: int = 0
    labels: dict[str, str] = {}
    owner_references: list[OwnerReference] = []
    deletion_timestamp: str | None = None


class Condition(Schema):
    type: Word
    """`Finished` turns True at any ending. `Succeeded` is Unknown until then, and its reason is the outcome."""
    status: Literal["True", "False", "Unknown"]
    """Whether the condition holds."""
    reason: Word
    """Why, in one word."""
    message: Message
    """Why, for a person."""
    observed_generation: int
    """The generation of the spec that this describes."""
    last_transition_time: Annotated[Word, Field(json_schema_extra={"format": "date-time"})]
    """When `status` last changed."""


class Spec(Ruled):
    changeable: ClassVar[frozenset[str]] = frozenset({"retry"})
    for_children: ClassVar[frozenset[str]] = frozenset()
    """Fields that the resource's own stages never read, and that are therefore no part of its key."""

    retry: Annotated[int, Field(ge=0)] = 0
    """Raise it to try again whatever ended in an error, here or in a child. Finished work is kept."""

    @classmethod
    def published_rules(cls) -> tuple[Rule, ...]:
        frozen = (field.alias for name, field in cls.model_fields.items() if name not in cls.changeable)
        freezes = (
            Rule(
                f"{field} cannot be changed: create another resource",
                f"has(self.{field}) ? has(oldSelf.{field}) && self.{field} == oldSelf.{field} : !has(oldSelf.{field})",
            )
            for field in frozen
        )
        return (*cls.rules, *freezes)


class Input(Schema):
    kind: Word
    """The kind of the resource that the spec names."""
    name: Word
    """Its name."""
    digest: Digest
    """What it had made."""


class Status(Schema):
    pinned: ClassVar[tuple[str, ...]] = ()
    """Choices made at the first start, which hold for an identical resource that is created later."""

    observed_generation: int | None = None
    """The generation of the spec that the operator has seen."""
    conditions: Annotated[
        list[Condition],
        Field(
            max_length=8, json_schema_extra={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]}
        ),
    ] = []
    """`Finished` and `Succeeded`, and on a kind that others build on, `Ready`."""
    outcome: Outcome | None = None
    """How it ended. Absent until it has."""
    reason: Word | None = None
    """What it is doing, or why it ended."""
    message: Message | None = None
    """The reason, for a person."""
    key: Word | None = None
    """Names its record and its journals in the store."""
    inputs: Annotated[list[Input], Field(max_length=8)] | None = None
    """What the names in the spec stood for when the work began."""

    @property
    def ending(self) -> Ending | None:
        return self.outcome and Ending(outcome=self.outcome, reason=self.reason or "", message=self.message or "")

    def set_condition(self, type: str, holds: bool | None, reason: str, message: str = "") -> None:
        status: Literal["True", "False", "Unknown"] = "Unknown" if holds is None else "True" if holds else "False"
        by_type = {condition.type: condition for condition in self.conditions}
        before = by_type.get(type)
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        by_type[type] = Condition(
            type=type,
            status=status,
            reason=reason,
            message=message,
            observed_generation=self.observed_generation or 0,
            last_transition_time=before.last_transition_time if before and before.status == status else now,
        )
        self.conditions = list(by_type.values())

    def progress(self, reason: str, message: str = "") -> None:
        self.outcome, self.reason, self.message = None, reason, message or None
        self.set_condition("Finished", False, reason, message)
        self.set_condition("Succeeded", None, reason, message)

    def end(self, ending: Ending) -> None:
        self.outcome, self.reason, self.message = ending.outcome, ending.reason, ending.message or None
        self.set_condition("Finished", True, ending.reason, ending.message)
        self.set_condition("Succeeded", ending.succeeded, ending.outcome, ending.message)


class Column(NamedTuple):
    name: str
    path: str
    type: str = "string"
    wide: bool = False


class Ref(NamedTuple):
    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind.lower()}/{self.name}"


SpecT = TypeVar("SpecT", bound=Spec)
StatusT = TypeVar("StatusT", bound=Status)


class Resource(Schema, Generic[SpecT, StatusT]):
    plural: ClassVar[str]
    short_name: ClassVar[str]
    columns: ClassVar[tuple[Column, ...]]

    api_version: Literal["terminaluniverse.dev/v1alpha1"] = "terminaluniverse.dev/v1alpha1"
    kind: str
    metadata: Metadata
    spec: SpecT
    status: StatusT

    @property
    def ref(self) -> Ref:
        return Ref(self.kind, self.metadata.namespace, self.metadata.name)

    def key(self, inputs: list[str]) -> str:
        """Equal for identical work. Defaults are left out, so that a field added later changes no key."""
        frozen = self.spec.model_dump(
            mode="json", exclude={*self.spec.changeable, *self.spec.for_children}, exclude_defaults=True
        )
        return hashlib.sha256(json.dumps([self.ref, frozen, inputs], sort_keys=True).encode()).hexdigest()[:32]

    def manifest(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)


AnyResource = Resource[Any, Any]
