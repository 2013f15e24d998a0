"""The SynthesisTask kind."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field
from pydantic.alias_generators import to_snake

from terminal_universe.api.base import Digest, Schema
from terminal_universe.api.resource import Column, ModelName, Name, Resource, Spec, Status, Word
from terminal_universe.api.rollout import AgentLimits, Scaffold
from terminal_universe.api.rules import Rule, Ruled, exactly_one

MAX_FOLLOW_UPS = 6

Mode = Literal["Intent", "SingleWorkspace", "CrossWorkspace", "MultiRound", "Given", "Recovered"]
VerifierOrigin = Literal["Written", "Given", "Recovered"]
Script = Annotated[str, Field(min_length=1, max_length=32_768)]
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
    timeout_seconds: Annotated[int, Field(ge=1, le=14_400)] = 600
    """For the whole file."""


class Audit(Schema):
    """Done once for each task, on its reference solution or else on the first rollout that passed."""

    repeats: Annotated[int, Field(ge=1, le=8)] = 2
    """Runs of the verifier on the initial workspace, and on that solution. If they differ, the task is rejected."""
    mutants: Annotated[int, Field(ge=0, le=32)] = 4
    """How many parts of that solution to undo, one at a time, to see whether the verifier notices."""


def _only_in(field: str, *modes: str) -> Rule:
    return Rule(
        f"only mode {' or '.join(modes)} takes {field}",
        f"!has(self.{field}) || self.mode in {list(modes)}",
        lambda plan: getattr(plan, to_snake(field)) is None or plan.mode in modes,
    )


class TaskPlan(Ruled):
    rules: ClassVar[tuple[Rule, ...]] = (
        _only_in("instruction", "Given", "MultiRound"),
        _only_in("reference", "CrossWorkspace"),
        _only_in("followUps", "MultiRound"),
        Rule(
            "mode Given needs an instruction",
            "has(self.instruction) || self.mode != 'Given'",
            lambda plan: plan.instruction is not None or plan.mode != "Given",
        ),
        Rule(
            "a verifier or a solution needs an instruction",
            "has(self.instruction) || !(has(self.verifier) || has(self.solution))",
            lambda plan: plan.instruction is not None or not (plan.verifier or plan.solution),
        ),
        Rule(
            "only mode Intent can go without verification",
            "self.verify || self.mode == 'Intent'",
            lambda plan: plan.verify or plan.mode == "Intent",
        ),
    )

    mode: Mode
    """`Intent`: what the trajectory's user asked for. `SingleWorkspace`: a new task. `CrossWorkspace`: one that needs
    a second project. `MultiRound`: a new task with follow-ups. `Given`: your own. `Recovered`: the user's request with
    the tests that the trajectory's agent wrote, which needs no model."""
    instruction: Script | None = None
    """The task in mode Given, or the first one in mode MultiRound."""
    verifier: GivenVerifier | None = None
    """Its tests. If absent, an agent writes them."""
    solution: Script | None = None
    """A bash script that solves it. If the result does not pass, the task is rejected."""
    reference: Name | None = None
    """In mode CrossWorkspace, the Environment to learn from."""
    follow_ups: Annotated[int, Field(ge=1, le=MAX_FOLLOW_UPS)] | None = None
    """In mode MultiRound, the most rounds after the first. If absent, 6."""
    verify: bool = True
    """If false, no verifier is written, and the records are marked unverified."""
    audit: Audit = Audit()
    """Checks of the verifier."""
    rollouts: RolloutPlan = RolloutPlan()
    """Who attempts the task, and how often."""


class Pairing(Schema):
    match_labels: Annotated[dict[str, Word], Field(max_length=16)] = {}
    """Only Environments with these labels. If empty, all of the namespace."""
    neighbours: Annotated[int, Field(ge=1, le=50)] = 5
    """Candidates for each workspace."""


class SynthesisTaskSpec(TaskPlan, Spec):
    for_children: ClassVar = frozenset({"rollouts"})
    rules: ClassVar = (
        *TaskPlan.rules,
        exactly_one("environment", "pairing"),
        _only_in("pairing", "CrossWorkspace"),
        Rule(
            "mode CrossWorkspace needs exactly one of reference, pairing",
            "self.mode != 'CrossWorkspace' || has(self.reference) != has(self.pairing)",
            lambda spec: spec.mode != "CrossWorkspace" or (spec.reference is None) != (spec.pairing is None),
        ),
    )

    environment: Name | None = None
    """The Environment to work in, in this namespace."""
    workspace_digest: Digest | None = None
    """The stored workspace. If absent, the task waits until the named Environment is Ready."""
    reference_digest: Digest | None = None
    """Likewise for `reference`."""
    pairing: Pairing | None = None
    """Instead of naming a pair, find pairs among Environments, and make one child task for each."""


class SynthesisTaskStatus(Status):
    pinned: ClassVar = ("teachers",)

    task: Digest | None = None
    """The stored instruction and verifier, once they have passed the red check."""
    verifier_origin: VerifierOrigin | None = None
    """`Written` by our agent, `Given` in the spec, or `Recovered`: the source agent's tests, which are not held to our
    rules and do not run in our sealed runner."""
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
    pass_percent: int | None = None
    """Passed over passed and failed."""
    solvable: bool | None = None
    """True once a rollout or the reference solution has passed. Otherwise it is unknown, and absent."""
    audited: bool | None = None
    """True once the verifier has given that solution the same verdict on every run."""
    mutants: int | None = None
    """Parts of a passing solution that were undone."""
    mutants_caught: int | None = None
    """Those after which a test failed."""
    pairs: int | None = None
    """With `pairing`, the pairs found."""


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
