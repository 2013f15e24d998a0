"""The messages of a conversation, kept exactly as the model sees them."""

import json

from terminal_universe.agent.tools import shorten
from terminal_universe.api.documents import Json, Segment
from terminal_universe.models.protocol import Reply, ToolCall

CHARACTERS_PER_TOKEN = 3
"""Low for prose and about right for code, so that estimates err toward summarising early."""


def estimate_tokens(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False)) // CHARACTERS_PER_TOKEN


def is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


class History:
    def __init__(self, system: str, request: str, tools: list[Json], earlier: list[Segment]) -> None:
        self.segments = [segment.model_copy(deep=True) for segment in earlier]
        self.tokens = 0
        self._system = system
        self._tools = tools
        if earlier:
            self.tokens = estimate_tokens([self.messages, tools])
            self.add_user(request)
        else:
            self.start_segment(request)

    @property
    def messages(self) -> list[Json]:
        return self.segments[-1].messages

    @property
    def has_replies(self) -> bool:
        return len(self.messages) > 2

    def start_segment(self, request: str) -> None:
        self.segments.append(Segment(messages=[]))
        self.tokens = estimate_tokens(self._tools)
        self._add({"role": "system", "content": self._system})
        self.add_user(request)

    def add_user(self, text: str) -> None:
        self._add({"role": "user", "content": text})

    def add_result(self, call: ToolCall, text: str) -> None:
        self._add({"role": "tool", "tool_call_id": call.id, "content": text})

    def add_reply(self, reply: Reply, *, malformed: bool) -> None:
        message: Json = {"role": "assistant", "content": reply.content}
        if reply.reasoning:
            message[reply.reasoning_field] = reply.reasoning
        if reply.tool_calls:
            message["tool_calls"] = [_call_as_sent_back(call) for call in reply.tool_calls]
        if malformed:
            self.segments[-1].malformed.append(len(self.messages))
        self._add(message)
        if reply.usage.prompt_tokens:
            self.tokens = reply.usage.prompt_tokens + reply.usage.completion_tokens

    def abridged(self, share: float) -> list[Json]:
        """A shorter copy to summarise from: no reasoning, short results, and only the latest share of the turns."""
        starts = [place for place, message in enumerate(self.messages) if message["role"] == "assistant"]
        kept = self.messages[starts[int(len(starts) * (1 - share))] :]
        return self.messages[:2] + [
            {key: value for key, value in message.items() if not key.startswith("reasoning")}
            | {"content": shorten(message["content"], int(2000 * share))}
            for message in kept
        ]

    def _add(self, message: Json) -> None:
        self.messages.append(message)
        self.tokens += estimate_tokens(message)


def _call_as_sent_back(call: ToolCall) -> Json:
    # Servers parse the arguments of earlier calls to render their template, and refuse the request if they cannot.
    arguments = call.arguments if is_json_object(call.arguments) else "{}"
    return {"id": call.id, "type": "function", "function": {"name": call.name or "unnamed", "arguments": arguments}}
