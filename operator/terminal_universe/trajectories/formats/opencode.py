"""OpenCode's sessions: an export, or a log of message parts. A tool part holds both call and result."""

from terminal_universe.trajectories.transcript import Json, Transcript, as_object, dig, objects, string, text_of


def _parts(document: object) -> list[Json]:
    if isinstance(document, dict):
        return [
            {**part, "_role": dig(message, "info", "role"), "_cwd": dig(message, "info", "path", "cwd")}
            for message in objects(document.get("messages"))
            if "info" in message
            for part in objects(message.get("parts"))
        ]
    records = objects(document)
    return [r for r in records if "_role" in r] or [as_object(r["part"]) for r in records if "part" in r]


def read(document: object) -> Transcript | None:
    if not (parts := _parts(document)):
        return None
    transcript = Transcript("opencode", cwd=string(dig(document, "info", "directory")), interactive=True)
    transcript.origin.session_id = string(parts[0].get("sessionID"))
    for part in parts:
        transcript.cwd = transcript.cwd or string(part.get("_cwd"))
        if part.get("type") == "text" and part.get("_role") == "user" and not part.get("synthetic"):
            transcript.prompts.append(text_of(part))
        elif part.get("type") == "tool":
            state = as_object(part.get("state"))
            call = transcript.call(None, part.get("tool"), state.get("input"), string(part.get("_cwd")))
            if state.get("status") in ("completed", "error"):
                call.result = text_of(state.get("output") or state.get("error"))
                call.failed, call.details = state["status"] == "error", as_object(state.get("metadata"))
    return transcript
