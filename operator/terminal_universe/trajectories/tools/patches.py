"""`apply_patch`, OpenAI's patch format. Its hunks have no line numbers."""

import re
from collections.abc import Iterator

from terminal_universe.trajectories.events import Event, Hunk, Move, Patch, Remove, Rewrite, Write

SECTION = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?", re.MULTILINE)
NOTHING_CHANGED = re.compile(r"verification failed|patch rejected|[Ii]nvalid patch|aborted by user")


def events(patch: str, result: str | None) -> Iterator[Event]:
    if result and NOTHING_CHANGED.search(result, 0, 300):
        return
    applied = bool(result and re.search(r"Success\. Updated|\ADone!|\"success\": true", result))
    pieces = SECTION.split(patch.partition("\n*** End Patch")[0] + "\n")
    for action, name, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        path, rows = name.strip(), body.split("\n")[:-1]
        added = "".join(f"{row[1:]}\n" for row in rows if row.startswith("+"))
        target = rows.pop(0).removeprefix("*** Move to: ").strip() if body.startswith("*** Move to: ") else None
        if not applied:  # It may have stopped half way.
            yield from (Rewrite(changed, added) for changed in (path, target) if changed)
        elif action == "Add":
            yield Write(path, added, None)
        elif action == "Delete":
            yield Remove(path)
        else:
            yield Patch(path, _hunks(rows))
            yield from [Move(path, target)] if target else []


def _hunks(rows: list[str]) -> list[Hunk]:
    hunks = [Hunk([], [])]
    for row in rows:
        if row.startswith("@@"):
            hunks.append(Hunk([], []))
        elif row[:1] in ("", " ", "-", "+"):
            hunks[-1].old += [] if row.startswith("+") else [row[1:]]
            hunks[-1].new += [] if row.startswith("-") else [row[1:]]
    return [hunk for hunk in hunks if hunk.old or hunk.new]
