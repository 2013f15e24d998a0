"""SWE-agent's .traj files. `history` can embed a demonstration, so the calls come from `trajectory`."""

from terminal_universe.trajectories.transcript import Transcript, dig, objects, string, text_of


def read(document: object) -> Transcript | None:
    steps = objects(dig(document, "trajectory"))
    if not steps or "action" not in steps[0]:
        return None
    transcript = Transcript("swe-agent", cwd=string(dig(steps[0], "state", "working_dir")))
    for message in objects(dig(document, "history") or steps[0].get("query") or steps[0].get("messages")):
        if message.get("is_demo") or message.get("role") == "system":
            continue
        if message.get("role") != "user":
            break
        transcript.prompts = [text_of(message.get("content"))]
    # Releases differ in whether `state` is from before or after its step. That is the same unless the step moves.
    folders = [string(dig(step, "state", "working_dir")) for step in steps]
    for step, previous, own in zip(steps, [transcript.cwd, *folders], folders, strict=False):
        call = transcript.call(None, "bash", {"command": text_of(step.get("action"))}, own if own == previous else None)
        call.result = text_of(step.get("observation"))
    transcript.final_diff = string(dig(document, "info", "submission")) or ""
    return transcript
