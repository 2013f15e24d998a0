"""The verifier contract: what is run, and what comes back."""

from typing import Annotated, Literal

from pydantic import Field

from terminal_universe.api.base import Digest, Document, Schema

TestOutcome = Literal["passed", "failed", "error", "skipped", "missing"]


class RecoveredTests(Schema):
    """Tests that a trajectory's agent wrote, and that run as they are."""

    archive: Digest
    """A tar file of the tests and of all that steers their runner, to be laid over /app."""
    files: list[str]
    folders: list[str]
    """Where every module is the archive's."""
    python: str
    runner: Literal["pytest", "unittest"]
    plugins: list[str]
    """pytest's, as installed before any solver came."""


class Verifier(Document):
    source: str
    """One self-contained pytest file. Empty if the tests are recovered."""
    new_tests: list[str]
    """Test functions of the behaviour that the task asks for. They must fail on the initial workspace."""
    preserved_tests: list[str] = []
    """Test functions of what already works. They must pass before and after."""
    timeout_seconds: Annotated[int, Field(ge=1)] = 600
    """For the whole file."""
    recovered: RecoveredTests | None = None


class TestResult(Schema):
    outcome: TestOutcome
    """`passed` only if every case of the function ran and passed. `missing` if it never reported."""
    detail: str = ""
    """Why it did not pass, shortened."""


class TestReport(Document):
    tests: dict[str, TestResult]
    """One entry for each test function that the verifier names, and for any other that was collected."""
    problem: str = ""
    """Why the run as a whole was not clean: a collection error, a time-out, a runner that was killed."""
