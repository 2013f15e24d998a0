"""The Verification kind."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from terminal_universe.api.base import Digest
from terminal_universe.api.resource import Column, Name, Resource, Spec, Status
from terminal_universe.api.rules import Rule


class VerificationSpec(Spec):
    rules: ClassVar = (
        Rule(
            "give at most one of rollout, snapshot",
            "!(has(self.rollout) && has(self.snapshot))",
            lambda spec: not (spec.rollout and spec.snapshot),
        ),
    )

    task: Name
    """The SynthesisTask whose verifier runs, in this namespace."""
    task_digest: Digest | None = None
    """The stored task. If absent, the verification waits until the named one is Ready."""
    rollout: Name | None = None
    """Verify what this Rollout left, without sampling it again."""
    snapshot: Digest | None = None
    """Verify this stored filesystem. With neither this nor `rollout`, the task's initial workspace."""
    expect: Literal["Pass", "Red"] = "Pass"
    """`Pass`: every test passes. `Red`: the tests of the new behaviour fail, and the others pass."""
    runs: Annotated[int, Field(ge=1, le=8)] = 1
    """Each in a fresh sandbox. If a test's outcomes differ, the verification fails as `Flaky`."""


class VerificationStatus(Status):
    tests: int | None = None
    """How many tests the verifier names."""
    tests_passed: int | None = None
    """How many of them passed."""
    report: Digest | None = None
    """The stored outcome of each test."""


class Verification(Resource[VerificationSpec, VerificationStatus]):
    """One run of a task's verifier on a snapshot, in a fresh sandbox with no network."""

    plural: ClassVar = "verifications"
    short_name: ClassVar = "tuverify"
    columns: ClassVar = (
        Column("Expect", ".spec.expect"),
        Column("Tests", ".status.tests", "integer"),
        Column("Passed", ".status.testsPassed", "integer"),
    )

    kind: Literal["Verification"] = "Verification"
    status: VerificationStatus = Field(default_factory=VerificationStatus)
