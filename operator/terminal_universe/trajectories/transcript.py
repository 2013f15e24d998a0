"""What every envelope is read into: the user's messages, and tool calls paired with their results."""

from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from terminal_universe.trajectories.decoding import decode

Json = dict[str, Any]


@dataclass(slots=True)
class Origin:
    """What a trajectory says of where it came from."""

    repository: str | None = None
    commit: str | None = None
    branch: str | None = None
    started_at: str | None = None
    session_id: str | None = None
    instance_id: str | None = None


class Call(Struct):
    name: str
    arguments: Json
    turn: int
    """Calls of one reply share a turn."""
    cwd: str | None = None
    """Where the call ran, if the envelope records that."""
    result: str | None = None
    failed: bool = False
    details: Json = {}
    """The tool's structured result."""


@dataclass(slots=True)
class Transcript:
    format: str
    prompts: list[str] = field(default_factory=list)
    """The messages in the user's role that answer no call, wrappers included."""
    system: str = ""
    calls: list[Call] = field(default_factory=list)
    cwd: str | None = None
    origin: Origin = field(default_factory=Origin)
    interactive: bool = False
    """It ran on somebody's own checkout, which may hold uncommitted work."""
    final_diff: str = ""
    """The scaffold's own diff of the workspace when the run ended."""
    notes: list[str] = field(default_factory=list)
    _waiting: dict[str, Call] = field(default_factory=dict)

    def call(self, key: object, name: object, arguments: object, cwd: str | None = None) -> Call:
        last = self.calls[-1] if self.calls else None
        turn = last.turn + (last.result is not None) if last else 0
        call = Call(str(name), as_arguments(arguments), turn, cwd)
        self.calls.append(call)
        if key is not None:
            self._waiting[str(key)] = call
        return call

    def answer(self, key: object, content: object, *, failed: object = False, details: object = None) -> None:
        """A result without a key answers the only call that waits. Among several it could be anyone's."""
        call = self._waiting.pop(str(key), None) if key is not None else self._only_unanswered()
        if call:
            call.result, call.failed, call.details = text_of(content), bool(failed), as_object(details)

    def _only_unanswered(self) -> Call | None:
        if not self.calls or (last := self.calls[-1]).result is not None:
            return None
        shared = len(self.calls) > 1 and self.calls[-2].turn == last.turn
        return None if shared and "keystrokes" not in last.arguments else last


def as_object(value: object) -> Json:
    """Data sets often keep an object as a JSON string."""
    if isinstance(value, dict):
        return value
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = decode(value)
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}


def as_arguments(value: object) -> Json:
    if found := as_object(value):
        padded = None in found.values()  # as Parquet does
        return {key: item for key, item in found.items() if item is not None} if padded else found
    return {"input": value} if isinstance(value, str) else {}


def objects(value: object) -> list[Json]:
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = decode(value)
        except ValueError:
            return []
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def dig(value: object, *keys: str) -> Any:
    for key in keys:
        if value is None:
            break
        value = (value if isinstance(value, dict) else as_object(value)).get(key)
    return value


def string(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def some_names(names: list[str]) -> str:
    """For a message. A name is given whole or not at all, since redaction would not know a part of a secret."""
    return ", ".join(name if len(name) <= 60 else "(a long name)" for name in names[:8])


def text_of(content: object) -> str:
    """The text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    return (string(content.get("text")) or "") if isinstance(content, dict) else ""
