"""Envelopes. Each module has `read(document)`, which gives a Transcript, or None for a document of another format."""

from terminal_universe.errors import Rejection
from terminal_universe.trajectories.formats import (
    atif,
    claude_code,
    codex,
    gemini_cli,
    messages,
    opencode,
    openhands,
    swe_agent,
    terminus_steps,
)
from terminal_universe.trajectories.transcript import Json, Origin, Transcript, as_object, dig, some_names, string

READERS = (
    atif.read,
    swe_agent.read,
    openhands.read,
    terminus_steps.read,
    codex.read,
    gemini_cli.read,
    opencode.read,
    claude_code.read,
    messages.read,
)


def read_transcript(document: object) -> Transcript:
    for read in READERS:
        if transcript := read(document):
            if isinstance(document, dict):
                _note_origin(transcript.origin, document)
            return transcript
    if isinstance(document, dict):
        found = f"an object with the keys {some_names(list(map(str, document))) or '(none)'}"
    else:
        found = f"a list of {len(document)} items" if isinstance(document, list) else "a single value"
    raise Rejection("NotATrajectory", f"not a trajectory in a known format: it is {found}")


def _note_origin(origin: Origin, row: Json) -> None:
    """A benchmark's record can hold the gold patch, so only these fields are taken from it."""
    task = dig(row, "responses_create_params", "metadata", "instance_dict")
    for record in (row, as_object(row.get("instance")), as_object(task)):
        origin.repository = origin.repository or string(record.get("repo"))
        origin.commit = origin.commit or string(record.get("base_commit"))
        origin.instance_id = origin.instance_id or string(record.get("instance_id"))
