"""The SynthesisTask kind."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from terminal_universe.api.base import Digest, Schema
from terminal_universe.api.resource import Column, ModelName, Name, Resource, Spec, Status
from terminal_universe.api.rollout import AgentLimits, Scaffold
from terminal_universe.api.rules import Rule, Ruled

Mode = Literal["Intent", "SingleWorkspace", "Given"]
TestName = Annotated[str, Field(min_length=1, max_length=200)]


class RolloutPlan(Schema):
    attempts: Annotated[int, Field(ge=0, le=256)] = 1
    """Rollouts by each teacher."""
    models: Annotated[list[ModelName], Field(min_length=1, max_length=8)] | None = None
    """The teachers, from the operator's models. If absent, those of the operator's settings."""
    scaffold: Scaffold = "tools"
    """`tools` gives the model Bash, Read, Write, Edit, Glob and Grep."""
    limits: AgentLimits = AgentLimits()
    """A solver that reaches one has failed."""


class GivenVerifier(Schema):
    source: Annotated[str, Field(min_length=1, max_length=65_536)]
    """One self-contained pytest file. It is held to the same rules and red check as a written one."""
    preserved_tests: Annotated[list[TestName], Field(max_length=18)] = []
    """The tests that pass on the initial workspace. All others must fail there."""


class TaskPlan(Ruled):
    rules: ClassVar[tuple[Rule, ...]] = (
        Rule(
            "mode Given needs an instruction, and no other mode takes one",
            "has(self.instruction) == (self.mode == 'Given')",
            lambda plan: (plan.instruction is not None) == (plan.mode == "Given"),
        ),
        Rule(
            "only mode Given takes a verifier",
            "!has(self.verifier) || self.mode == 'Given'",
            lambda plan: plan.verifier is None or plan.mode == "Given",
        ),
        Rule(
            "only mode Intent can go without verification",
            "self.verify || self.mode == 'Intent'",
            lambda plan: plan.verify or plan.mode == "Intent",
        ),
    )

    mode: Mode
    """`Intent`: what the trajectory's user asked for. `SingleWorkspace`: a new task. `Given`: your own."""
    instruction: Annotated[str, Field(min_length=1, max_length=32_768)] | None = None
    """The task, in mode Given."""
    verifier: GivenVerifier | None = None
    """The tests, in mode Given. If absent, an agent writes them."""
    verify: bool = True
    """If false, no verifier is written, and the records are marked unverified."""
    rollouts: RolloutPlan = RolloutPlan()
    """Who attempts the task, and how often."""


class SynthesisTaskSpec(TaskPlan, Spec):
    environment: Name
    """The Environment to work in, in this namespace."""
    workspace_digest: Digest | None = None
    """The stored workspace. If absent, the task waits until the named Environment is Ready."""


class SynthesisTaskStatus(Status):
    pinned: ClassVar = ("teachers",)

    task: Digest | None = None
    """The stored instruction and verifier, once they have passed their checks."""
    teachers: Annotated[list[ModelName], Field(max_length=64)] | None = None
    """The models that attempt it."""
    passed: int | None = None
    """Rollouts that passed every test."""
    failed: int | None = None
    """Rollouts that did not."""
    unverified: int | None = None
    """Rollouts that finished, on a task with no verifier."""
    errored: int | None = None
    """Rollouts with no verdict, which count in no pass rate."""


class SynthesisTask(Resource[SynthesisTaskSpec, SynthesisTaskStatus]):
    """An instruction and a verifier for one environment, and the rollouts that attempt it."""

    plural: ClassVar = "synthesistasks"
    short_name: ClassVar = "tutask"
    columns: ClassVar = (
        Column("Environment", ".spec.environment", wide=True),
        Column("Mode", ".spec.mode"),
        Column("Passed", ".status.passed", "integer"),
        Column("Failed", ".status.failed", "integer"),
    )

    kind: Literal["SynthesisTask"] = "SynthesisTask"
    status: SynthesisTaskStatus = Field(default_factory=SynthesisTaskStatus)
