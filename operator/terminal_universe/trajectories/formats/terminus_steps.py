"""Terminus-2's episode logs, gathered into steps of a reply and the screen that answered it."""

from terminal_universe.trajectories.formats.messages import Conversation
from terminal_universe.trajectories.transcript import Transcript, dig, objects


def read(document: object) -> Transcript | None:
    steps = objects(document)
    if not steps or "action_ref" not in steps[0]:
        return None
    conversation = Conversation(Transcript("terminus-steps"))
    for step in steps:
        conversation.add({"role": "assistant", "content": dig(step, "action_ref", "content")})
        conversation.add({"role": "tool", "content": dig(step, "observation_ref", "content")})
    return conversation.transcript
