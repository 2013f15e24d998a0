"""The lasting account of finished work. Exports, funnels and metrics read only this."""

from typing import Annotated

from pydantic import Field

from terminal_universe.api.base import Digest, Document
from terminal_universe.api.endings import Ending, Usage
from terminal_universe.api.environment import Environment
from terminal_universe.api.rollout import Rollout
from terminal_universe.api.synthesis_task import SynthesisTask
from terminal_universe.api.verification import Verification

RECORDS = "records"
STAGE_RECORDS = "stages"
DROPPED_ROWS = "records/dropped-rows.json"

STAGES = {
    "replay": "Replaying",
    "merge": "Merging",
    "checkout": "CheckingOut",
    "filter": "Filtering",
    "prepare": "Preparing",
    "complete": "Completing",
    "judge": "Judging",
    "profile": "Profiling",
    "direction": "JudgingPairs",
    "combine": "Combining",
    "recover": "RecoveringTests",
    "instruct": "WritingInstruction",
    "follow-up": "WritingFollowUp",
    "verifier": "WritingVerifier",
    "red-check": "CheckingRed",
    "reference": "RunningSolution",
    "solve": "Solving",
    "verify": "Verifying",
    "repeat": "VerifyingAgain",
    "mutate": "MeasuringStrength",
}
"""In their order, each with the reason that a status gives while it runs."""


class Record(Document):
    """A finished resource, with its status."""

    resource: Annotated[Environment | SynthesisTask | Rollout | Verification, Field(discriminator="kind")]


class StageRecord(Document):
    """One stage's ending. Unless it is an error, the stage is never run again."""

    stage: str
    subject: str
    """The resource, as `kind/name`."""
    ending: Ending
    output: Digest | None = None
    seconds: float = 0
    usage: Usage = Usage()
    sandboxes: list[str] = []
    """Removed after this is written, so a later process may have to."""


class DroppedRows(Document):
    """The rows of corpora that never became an Environment."""

    reasons: dict[str, str] = {}
    """By a digest of the row's place. A later run's word on a row replaces an earlier one's."""


def record_path(plural: str, key: str) -> str:
    return f"{RECORDS}/{plural}/{key}.json"


def stage_path(key: str, stage: str) -> str:
    return f"{STAGE_RECORDS}/{key[:2]}/{key}.{stage}.json"
