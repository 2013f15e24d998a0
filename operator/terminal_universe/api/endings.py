"""How work ends, and what it cost."""

from typing import Literal, Self

from terminal_universe.api.base import Schema
from terminal_universe.errors import Rejection, UniverseError

Outcome = Literal["Completed", "Passed", "Failed", "Rejected", "Errored"]
"""Completed, Passed and Failed are results. Only Passed and Failed count in a pass rate."""

MESSAGE_LENGTH = 1000


class Ending(Schema):
    outcome: Outcome
    reason: str
    message: str = ""

    @classmethod
    def of(cls, error: UniverseError) -> Self:
        outcome: Outcome = "Rejected" if isinstance(error, Rejection) else "Errored"
        return cls(outcome=outcome, reason=error.reason, message=one_line(error.message))

    @property
    def succeeded(self) -> bool:
        return self.outcome in ("Completed", "Passed")

    @property
    def final(self) -> bool:
        """An error says nothing about the work, so the work may be tried again."""
        return self.outcome != "Errored"


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= MESSAGE_LENGTH else line[: MESSAGE_LENGTH - 1] + "…"


class Usage(Schema):
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            prompt_tokens=self.prompt_tokens + other.prompt_tokens,
            completion_tokens=self.completion_tokens + other.completion_tokens,
        )
