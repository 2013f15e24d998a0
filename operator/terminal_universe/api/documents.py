"""What the stages hand to one another through the store."""

from typing import Any, Literal

from terminal_universe.api.base import Digest, Document, Schema
from terminal_universe.api.endings import Usage
from terminal_universe.api.resources import Resources
from terminal_universe.api.synthesis_task import Mode, VerifierOrigin

Json = dict[str, Any]
StopReason = Literal[
    "Finished", "TurnLimit", "TimeLimit", "ContextLimit", "MalformedReplies", "AnswerRefused", "SandboxBroken"
]


class Reference(Schema):
    """A second project, whose /app is mounted read-only beside the first."""

    environment: str
    snapshot: Digest


class Merge(Document):
    """Several runs on one workspace."""

    seed: Digest
    """The first run's, with what the others add to its files."""
    other_runs: list[Digest]
    merged: int
    conflicts: list[str]


class Checkout(Document):
    """One commit's files, with the trajectory's uncommitted differences, without secrets and without history."""

    commit: str
    archive: Digest
    """A tar file."""
    files: int
    lines: int
    notes: list[str] = []


class Workspace(Document):
    """A project at /app on a base image. Nothing of the source agent's solution is in it."""

    environment: str
    seed: Digest
    snapshot: Digest
    image: str
    resources: Resources
    requests: list[str]
    """What the user asked for, with the project's old root rewritten."""
    setup: list[str] = []
    """The scripts that installed its dependencies, in order."""
    completed_by: str | None = None
    """The model that filled its gaps."""
    reference: Reference | None = None
    other_runs: list[Digest] = []
    """The seeds of further runs, whose changes are withheld too."""
    checkout: Checkout | None = None


class Requirement(Schema):
    id: str
    text: str
    state: Literal["active", "satisfied", "superseded"] = "active"


class EarlierTests(Schema):
    """An earlier round's verifier, less the tests that were retired."""

    round: int
    verifier: Digest


class Task(Document):
    name: str
    mode: Mode
    workspace: Workspace
    instruction: str
    criteria: list[str] = []
    constraints: list[str] = []
    verifier: Digest | None = None
    verifier_author: str | None = None
    """The model that wrote the verifier. None if a user gave it, or it was recovered."""
    solution: Digest | None = None
    """The snapshot of a reference solution."""
    follow_ups: int = 0
    repeats: int = 1
    """Runs of each red check."""
    round: int = 1
    """The round that `verifier` was written for. A later round of a session is a Task of its own."""
    ledger: list[Requirement] = []
    earlier_tests: list[EarlierTests] = []

    @property
    def verifier_origin(self) -> VerifierOrigin | None:
        if not self.verifier:
            return None
        return "Recovered" if self.mode == "Recovered" else "Written" if self.verifier_author else "Given"


class Strength(Document):
    """Whether the verifier noticed each part of a solution being undone."""

    caught: dict[str, bool]


class Segment(Schema):
    """Messages exactly as the model saw them. A summary starts a new segment."""

    messages: list[Json]
    malformed: list[int] = []
    """Places of replies that could not be used. They are context, and nothing to learn from."""


class Transcript(Document):
    model: str
    sampling: Json
    tools: list[Json]
    requests: list[str]
    """What the user asked, round by round."""
    segments: list[Segment]
    stop_reason: StopReason
    stop_detail: str = ""
    turns: int
    usage: Usage


class Solution(Document):
    """What a solver did."""

    transcript: Digest
    model: str
    stop_reason: StopReason
    turns: int
    snapshot: Digest | None = None
    """None unless the solver finished."""
