"""What the agent loop asks of a model."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from terminal_universe.api.base import Document, Schema
from terminal_universe.api.documents import Json
from terminal_universe.api.endings import Usage
from terminal_universe.config.models import Sampling

Warn = Callable[[str, str], Awaitable[None]]
"""Tells a person a reason and a message, while the work goes on."""


class ContextOverflow(Exception):
    """The conversation does not fit the model's context. Sending it again is of no use."""


@dataclass(frozen=True)
class Request:
    conversation: str
    """The same for every turn of one stage of one resource."""
    messages: list[Json]
    tools: list[Json]
    sampling: Sampling
    estimated_tokens: int
    warn: Warn


class ToolCall(Schema):
    id: str
    name: str
    arguments: str
    """As the model wrote them, which need not be JSON."""


class Reply(Document):
    content: str = ""
    reasoning: str = ""
    reasoning_field: str = "reasoning_content"
    """Servers differ, and some read back only the name that they wrote."""
    tool_calls: list[ToolCall] = []
    cut_off: bool = False
    usage: Usage = Usage()


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def sampling(self) -> Sampling: ...

    async def reply(self, request: Request) -> Reply:
        """Raises ContextOverflow, SetupError, or InfrastructureError once it has tried for long enough."""
