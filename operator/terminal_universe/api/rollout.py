"""The Rollout kind."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from terminal_universe.api.base import Digest, Schema
from terminal_universe.api.resource import Column, ModelName, Name, Resource, Spec, Status, Word

Scaffold = Literal["tools"]


class AgentLimits(Schema):
    """The defaults are the paper's."""

    turns: Annotated[int, Field(ge=1, le=10_000)] = 500
    """Replies from the model."""
    seconds: Annotated[int, Field(ge=1)] = 14_400
    """Time spent in tools. Waiting for the model or the operator does not count."""
    summarise_at_tokens: Annotated[int, Field(ge=256)] = 176_000
    """The conversation is summarised at this length, or at three quarters of the model's context if that is less."""


class RolloutSpec(Spec):
    task: Name
    """The SynthesisTask to solve, in this namespace."""
    task_digest: Digest | None = None
    """The stored task. If absent, the rollout waits until the named one is Ready."""
    model: ModelName | None = None
    """One of the operator's models. If absent, the first teacher."""
    scaffold: Scaffold = "tools"
    """`tools` gives the model Bash, Read, Write, Edit, Glob and Grep."""
    limits: AgentLimits = AgentLimits()
    """A solver that reaches one has failed."""


class RolloutStatus(Status):
    pinned: ClassVar = ("model",)

    task: Digest | None = None
    """The stored task."""
    model: Word | None = None
    """The model that was sampled."""
    mode: Word | None = None
    """The task's mode."""
    stop_reason: Word | None = None
    """Why the solver stopped."""
    turns: int | None = None
    """Replies from the model."""
    prompt_tokens: int | None = None
    """Summed over the turns."""
    completion_tokens: int | None = None
    """Summed over the turns."""
    transcript: Digest | None = None
    """The stored conversation."""
    snapshot: Digest | None = None
    """The filesystem that the solver left."""
    report: Digest | None = None
    """The stored outcome of each test."""


class Rollout(Resource[RolloutSpec, RolloutStatus]):
    """One attempt by one model at one task, verified in a fresh sandbox."""

    plural: ClassVar = "rollouts"
    short_name: ClassVar = "turollout"
    columns: ClassVar = (
        Column("Task", ".spec.task", wide=True),
        Column("Model", ".status.model"),
        Column("Turns", ".status.turns", "integer"),
    )

    kind: Literal["Rollout"] = "Rollout"
    status: RolloutStatus = Field(default_factory=RolloutStatus)
