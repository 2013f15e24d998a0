"""Which models there are, and which one plays each role."""

from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt

from terminal_universe.api.base import Schema

Role = Literal["completion", "judge", "task", "verifier", "user"]


class Sampling(Schema):
    """The defaults are the paper's. They are pinned in a journal when a conversation starts."""

    temperature: Annotated[float, Field(ge=0)] | None = 1.0
    top_p: Annotated[float, Field(gt=0, le=1)] | None = 0.95
    context_tokens: PositiveInt = 262_144
    reply_tokens: PositiveInt = 65_536
    extra_body: dict[str, Any] = {}
    """Added to every request, such as `chat_template_kwargs`."""


class ModelSettings(Sampling):
    base_url: str = ""
    """Ends in /v1. Empty means OpenAI's own, or with OPENAI_API_KEY, OPENAI_BASE_URL."""
    model: str = ""
    """The name that the endpoint knows. Empty means this entry's name."""
    api_key_env: str = "OPENAI_API_KEY"
    """The environment variable that holds the key."""
    concurrency: PositiveInt = 64
    """Requests in flight. Models on one endpoint share the smallest figure."""
    request_timeout_seconds: PositiveInt = 3600
    retry_seconds: PositiveInt = 1800
    """How long one request is tried again while the endpoint is down or busy."""


class Roles(Schema):
    """Names from `models`. An empty role takes `default`, and an empty `default` takes the only model."""

    default: str = ""
    completion: str = ""
    judge: str = ""
    task: str = ""
    verifier: str = ""
    user: str = ""
    teachers: list[str] = []
