"""Claude Code's session files and its `stream-json` output."""

import re

from terminal_universe.trajectories.bash import UNKNOWN
from terminal_universe.trajectories.formats.messages import Conversation
from terminal_universe.trajectories.transcript import Json, Origin, Transcript, as_object, dig, objects, string, text_of

BASH_INPUT = re.compile(r"<bash-input>(.*)</bash-input>", re.DOTALL)
DELEGATING_TOOLS = ("Task", "Agent")


def read(document: object) -> Transcript | None:
    records = objects([document] if isinstance(document, dict) else document)
    turns = [r for r in records if r.get("type") in ("user", "assistant") and isinstance(r.get("message"), dict)]
    if not turns:
        return None
    delegated = any(map(_is_delegated, turns))
    mixed = delegated and not all(map(_is_delegated, turns))
    if mixed and all(string(turn.get("timestamp")) for turn in turns):
        records.sort(key=lambda record: str(record.get("timestamp", "")))  # Subagents have files of their own.

    def first(*keys: str) -> str | None:
        return next((value for record in records for key in keys if (value := string(record.get(key)))), None)

    origin = Origin(
        branch=first("gitBranch"), started_at=first("timestamp"), session_id=first("sessionId", "session_id")
    )
    transcript = Transcript("claude-code", cwd=first("cwd"), origin=origin, interactive=True)
    conversation = Conversation(transcript)
    # In some releases subagents share one shell, and a record tells where it stood later, not where the call ran.
    shared_shell = len({string(turn.get("cwd")) for turn in turns if _is_delegated(turn)}) > 1
    seen: set[str] = set()
    for record in records:
        if key := string(record.get("uuid")):
            if key in seen:  # A resumed session repeats records.
                continue
            seen.add(key)
        conversation.cwd = string(record.get("cwd")) if "sessionId" in record else None
        if shared_shell and _is_delegated(record):
            conversation.cwd = UNKNOWN
        asked = len(transcript.prompts)
        _add(conversation, record)
        if record.get("isMeta") or record.get("isCompactSummary") or (mixed and _is_delegated(record)):
            del transcript.prompts[asked:]
    # Where a subagent's work is on record call by call, the call that started it hides nothing.
    briefs = {text_of(turn["message"].get("content")) for turn in turns if _is_delegated(turn)}
    transcript.calls = [
        call
        for call in transcript.calls
        if call.name not in DELEGATING_TOOLS or str(call.arguments.get("prompt")) not in briefs
    ]
    return transcript


def _is_delegated(record: Json) -> bool:
    return bool(record.get("isSidechain") or record.get("parent_tool_use_id"))


def _add(conversation: Conversation, record: Json) -> None:
    message = as_object(record.get("message"))
    if dig(record, "attachment", "type") == "edited_text_file":
        conversation.transcript.call(None, "changed_outside", {"path": dig(record, "attachment", "filename")})
    elif record.get("type") == "user" and (typed := BASH_INPUT.match(text_of(message.get("content")))):
        conversation.transcript.call(None, "Bash", {"command": typed[1]}, conversation.cwd)
    elif record.get("type") in ("user", "assistant"):
        conversation.add(
            {"role": record["type"], **message}, record.get("toolUseResult") or record.get("tool_use_result")
        )
