"""Harbor's Agent Trajectory Interchange Format, from any agent."""

from terminal_universe.trajectories.formats.messages import Conversation
from terminal_universe.trajectories.transcript import Json, Transcript, dig, objects, string, text_of

APPENDED = ("\n\n[stdout]\n", "\n\n[metadata] {")


def read(document: object) -> Transcript | None:
    """A list is a trajectory followed by its continuations."""
    parts = objects([document] if isinstance(document, dict) else document)
    if not parts or not str(parts[0].get("schema_version")).startswith("ATIF"):
        return None
    transcript = Transcript("atif")
    transcript.cwd = next(iter(dig(parts[0], "agent", "extra", "cwds") or ()), None)
    transcript.origin.session_id = string(parts[0].get("session_id"))
    conversation = Conversation(transcript)
    for part in parts:
        for step in objects(part.get("steps")):
            transcript.origin.started_at = transcript.origin.started_at or string(step.get("timestamp"))
            if not step.get("is_copied_context"):
                _add(conversation, step)
            elif part is parts[0] and not transcript.calls:  # Earlier work is missing, so the start is out of sight.
                transcript.call(None, "earlier_work", {})
    return transcript


def _add(conversation: Conversation, step: Json) -> None:
    transcript = conversation.transcript
    results = objects(dig(step, "observation", "results"))
    if not (calls := objects(step.get("tool_calls"))):
        if not dig(step, "extra", "is_sidechain"):
            conversation.add({"role": step.get("source"), "content": step.get("message")})
        if step.get("source") == "agent" and results:
            conversation.add({"role": "tool", "content": [result.get("content") for result in results]})
        return
    conversation.add({"role": "assistant"})
    cwd = string(dig(step, "extra", "cwd"))
    made = [transcript.call(c.get("tool_call_id"), c.get("function_name"), c.get("arguments"), cwd) for c in calls]
    for place, result in enumerate(results):
        record = dig(result, "extra", "tool_result_metadata") or dig(step, "extra", "tool_result_metadata")
        raw = dig(record, "raw_tool_result") if len(results) == 1 or "extra" in result else None
        content = text_of(raw.get("content") if raw else result.get("content"))
        for appended in () if raw else APPENDED:
            content = content.partition(appended)[0]
        if key := result.get("source_call_id"):
            details = dig(record, "tool_use_result") if raw else None
            transcript.answer(key, content, failed=dig(raw, "is_error"), details=details)
        elif len(results) == len(made):
            made[place].result = content
        elif typed := [call for call in made if "keystrokes" in call.arguments]:
            typed[-1].result = content
