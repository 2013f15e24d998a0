"""The Rollout kind."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from terminal_universe.api.base import Digest, Schema
from terminal_universe.api.resource import Column, ModelName, Name, Resource, Spec, Status, Word

Scaffold = Literal["tools"]
Style = Literal["First", "Extend", "Override", "Fix"]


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


class Round(Schema):
    style: Style
    """`First`, or how the user followed up: `Extend` or `Override` after a pass, `Fix` after a failure."""
    outcome: Literal["Passed", "Failed"]
    """Whether the tests of all active requirements passed."""
    tests: int | None = None
    """How many such tests there were. Absent if the solver reached a limit."""
    tests_passed: int | None = None
    """How many of them passed."""
    task: Digest
    """The stored request, ledger and tests."""
    snapshot: Digest | None = None
    """The filesystem that the solver left."""


class RolloutStatus(Status):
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
    rounds: Annotated[list[Round], Field(max_length=16)] | None = None
    """In mode MultiRound, each round so far. The transcript, snapshot and report are of the last that passed."""

    @property
    def verified_task(self) -> str | None:
        """The stored task that `snapshot` was held to: in a session, that of the last round that passed."""
        return next((each.task for each in reversed(self.rounds or []) if each.outcome == "Passed"), self.task)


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
