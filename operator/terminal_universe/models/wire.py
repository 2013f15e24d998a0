"""Chat completions as servers really send them."""

import json
import re
from typing import Any

from terminal_universe.api.endings import Usage
from terminal_universe.errors import SetupError
from terminal_universe.models.protocol import Reply, ToolCall

REASONING_FIELDS = ("reasoning_content", "reasoning")
INLINE_REASONING = re.compile(r"(?:\s*<think>)?((?:(?!<think>).)*?)</think>\s*", re.DOTALL)
"""A chat template may have written the opening tag itself."""
OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum (model|allowed) length|(prompt|input) is too long", re.IGNORECASE
)
REPLY_LIMIT = re.compile(r"max_(completion_)?tokens|output tokens|(in|for) the completion", re.IGNORECASE)


def parse_reply(body: bytes) -> Reply:
    """Raises ValueError unless the body is a whole, successful chat completion."""
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        message = choice["message"]
        usage = completion.get("usage") or {}
        field = next((name for name in REASONING_FIELDS if message.get(name)), REASONING_FIELDS[0])
        content, reasoning = _content(message.get("content")), _text(message.get(field))
        calls = [
            ToolCall(
                id=_text(call.get("id")),
                name=_text(call["function"].get("name")),
                arguments=_text(call["function"].get("arguments")),
            )
            for call in message.get("tool_calls") or []
        ]
        finish_reason = choice.get("finish_reason")
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError("the answer is not a chat completion") from error
    if finish_reason == "content_filter":
        raise SetupError("ModelRequestRefused", "the endpoint's content filter stopped the reply")
    if finish_reason in ("abort", "error", "insufficient_system_resource"):
        raise ValueError(f"the server gave up on the reply ({finish_reason})")
    if not reasoning and "</think>" in content and (inline := INLINE_REASONING.match(content)):
        reasoning, content = inline[1].strip(), content[inline.end() :]
    return Reply(
        content=content,
        reasoning=reasoning,
        reasoning_field=field,
        tool_calls=calls,
        cut_off=finish_reason == "length",
        usage=Usage(
            prompt_tokens=usage.get("prompt_tokens") or 0, completion_tokens=usage.get("completion_tokens") or 0
        ),
    )


def _content(value: Any) -> str:
    return _text("".join(part.get("text", "") for part in value) if isinstance(value, list) else value)


def _text(value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
    return text.encode(errors="replace").decode()  # a lone surrogate could be neither stored nor sent back
