"""Codex's rollout files: Responses items among records of the session."""

from terminal_universe.trajectories.formats.messages import Conversation
from terminal_universe.trajectories.transcript import Origin, Transcript, as_object, dig, objects, string


def read(document: object) -> Transcript | None:
    records = objects(document)
    if not any(record.get("type") in ("session_meta", "response_item") for record in records):
        return None
    transcript = Transcript("codex", interactive=True)
    conversation = Conversation(transcript)
    patches: set[str] = set()
    for record in records:
        payload = as_object(record.get("payload"))
        match record.get("type"):
            case "session_meta" if transcript.cwd is None:
                transcript.cwd = conversation.cwd = string(payload.get("cwd"))
                transcript.origin = Origin(
                    repository=string(dig(payload, "git", "repository_url")),
                    commit=string(dig(payload, "git", "commit_hash")),
                    branch=string(dig(payload, "git", "branch")),
                    started_at=string(payload.get("timestamp")),
                    session_id=string(payload.get("id")),
                )
            case "turn_context":
                conversation.cwd = string(payload.get("cwd")) or conversation.cwd
            case "response_item":
                conversation.add(payload)
                if "*** Begin Patch" in str(payload.get("input") or payload.get("arguments")):
                    patches.add(str(payload.get("call_id")))
            case "event_msg" if payload.get("type") == "patch_apply_end" and payload.get("success"):
                if str(payload.get("call_id")) not in patches:  # Code applied it, so no call holds its text.
                    for path in as_object(payload.get("changes")):
                        transcript.call(None, "changed_outside", {"path": path})
    return transcript
