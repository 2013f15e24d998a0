"""OpenHands' event streams: the classic one, paired by `cause`, and the SDK's, paired by `action_id`."""

from terminal_universe.trajectories.transcript import Json, Transcript, as_object, dig, objects, string, text_of


def read(document: object) -> Transcript | None:
    events = objects(document.get("history") or document.get("events") if isinstance(document, dict) else document)
    if not events and isinstance(history := dig(document, "history"), list):  # Early releases kept pairs.
        events = [event for pair in history for event in objects(pair)]
    if any(event.get("kind") in ("ActionEvent", "MessageEvent") for event in events):
        transcript, add = Transcript("openhands-sdk"), _add_sdk_event
    elif any("action" in event and "role" not in event for event in events):
        transcript, add = Transcript("openhands-events"), _add_classic_event
    else:
        return None
    for event in events:
        add(transcript, event)
    transcript.origin.started_at = string(events[0].get("timestamp"))
    return transcript


def _add_sdk_event(transcript: Transcript, event: Json) -> None:
    if event.get("kind") == "MessageEvent" and event.get("source") == "user":
        transcript.prompts.append(text_of(dig(event, "llm_message", "content")))
    elif event.get("kind") == "ActionEvent" and event.get("action"):
        transcript.call(event.get("id"), event.get("tool_name"), event["action"])
    elif event.get("kind") == "ObservationEvent":
        seen = as_object(event.get("observation"))
        failed = seen.get("error") or seen.get("is_error")
        transcript.answer(
            event.get("action_id"), seen.get("output") or seen.get("content"), failed=failed, details=seen
        )


def _add_classic_event(transcript: Transcript, event: Json) -> None:
    arguments = as_object(event.get("args")) or event  # The resolver's events are flat, and have no ids.
    match event.get("action"):
        case "message" if event.get("source", "agent" if transcript.prompts else "user") == "user":
            transcript.prompts.append(text_of(arguments.get("content")))
        case "run":
            transcript.call(event.get("id"), "execute_bash", arguments)
        case "run_ipython":
            transcript.call(event.get("id"), "execute_ipython_cell", arguments)
        case "read":
            transcript.call(event.get("id"), "str_replace_editor", {**arguments, "command": "view"})
        case "edit" | "write":
            transcript.call(event.get("id"), "str_replace_editor", arguments)
        case None if "observation" in event and (event.get("cause") is not None or "id" not in event):
            failed = event["observation"] == "error"
            transcript.answer(
                event.get("cause"), event.get("content"), failed=failed, details=event.get("extras", event)
            )
