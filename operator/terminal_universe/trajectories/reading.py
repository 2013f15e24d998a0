"""From a stored row to a trajectory: its envelope, then its tools, its requests and the folder of its project."""

import posixpath
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from operator import itemgetter

from terminal_universe.errors import Rejection
from terminal_universe.trajectories.events import Event, Folder, Rewrite, Shell, Trajectory
from terminal_universe.trajectories.formats import read_transcript
from terminal_universe.trajectories.requests import request_in
from terminal_universe.trajectories.rows import Row
from terminal_universe.trajectories.terminal import PROMPT
from terminal_universe.trajectories.tools import events_of
from terminal_universe.trajectories.transcript import Transcript
from terminal_universe.trajectories.words import Words

DEFAULT_ROOT = "/app"
NAMED_ROOT = re.compile(
    r"<uploaded_files>\s*(/\S+)|repository in (?:the directory )?(/[\w./-]*\w)|\(Current directory: (/[^)\n]*)\)"
    r"|(?:[Ww]orking directory(?: is|:| for all subsequent commands is)|<cwd>) ?`?(/[\w./-]*\w)"
    r"|(/[\w/-]+) \(this is the working directory"
)
ROOT_WORDS = Words("<uploaded_files>", "repository in ", "(Current directory: ", "orking directory", "<cwd>")
"""NAMED_ROOT has one of these on its first line."""
BENCHMARK_FRAME = re.compile(r"<(?:pr|issue)_description>|<uploaded_files>|\nISSUE:\n|\nTask Description:\n")
CHANGE_OF_FOLDER = re.compile(r"\s*cd (/[\w./-]+)")
SYSTEM_FOLDER = re.compile(r"/(?:tmp|usr|opt|etc|dev|proc|sys|bin|lib)(?:/|$)|/$")


def read_trajectory(row: Row) -> Trajectory:
    decoded = row.decode()
    try:
        transcript = read_transcript(decoded.document)
    except (TypeError, KeyError, AttributeError, RecursionError) as error:
        raise Rejection("NotATrajectory", f"not a trajectory: a field does not hold what it should ({error})") from None
    events = events_of(transcript)
    if decoded.intact is not None:  # The lost record may have changed any file.
        step = _count_of_calls(decoded.intact)
        events.insert(bisect_right(events, step, key=itemgetter(0)), (step, Rewrite(None)))
    root = posixpath.normpath("/" + _root(transcript, events).replace("\\", "/").lstrip("/"))
    requests = [
        text for prompt in transcript.prompts if (text := request_in(prompt, interactive=transcript.interactive))
    ]
    return Trajectory(
        transcript.format,
        root,
        requests,
        events,
        transcript.origin,
        _starts_clean(transcript),
        decoded.notes + transcript.notes,
    )


def _starts_clean(transcript: Transcript) -> bool:
    """Only a benchmark's run is taken to. Anyone else's checkout may hold uncommitted work."""
    framed = any(BENCHMARK_FRAME.search(prompt) for prompt in transcript.prompts[:2])
    named = transcript.origin.instance_id or transcript.format == "terminus-steps"
    return not transcript.interactive and bool(framed or named)


def _count_of_calls(records: list[object]) -> int:
    try:
        return len(read_transcript(records).calls)
    except Rejection:
        return 0


def _root(transcript: Transcript, events: list[tuple[int, Event]]) -> str:
    first = "\n".join(transcript.prompts[:2])
    if transcript.cwd and transcript.cwd != "/":
        return transcript.cwd
    if prompt := PROMPT.search(first.rstrip().rpartition("\n")[2]):
        return prompt[1] if prompt[1].startswith("/") and prompt[1] != "/" else _common_folder(events)
    for text in (first, transcript.system):
        hints = ROOT_WORDS.found_in(text)
        if hints and (named := NAMED_ROOT.search(text, text.rfind("\n", 0, hints[0][1]) + 1)):
            return named[named.lastindex or 0]
    for _, event in events:
        if isinstance(event, Folder) and event.path.startswith("/") and event.path != "/":
            return event.path
        if isinstance(event, Shell) and event.output and re.match(r"pwd\b", event.command):
            if (shown := event.output.text.partition("\n")[0]).startswith("/"):
                return shown
        elif isinstance(event, Shell) and CHANGE_OF_FOLDER.match(event.command):
            break
    return _common_folder(events)


def _common_folder(events: list[tuple[int, Event]]) -> str:
    """With nothing said, the project is where the absolute paths are."""
    folders = list(_folders(events))
    inside = [folder for folder in folders if not SYSTEM_FOLDER.match(folder)] or folders
    if not inside or (top := Counter(folder.split("/")[1] for folder in inside).most_common(1)[0][0]) == "":
        return DEFAULT_ROOT
    if top in ("testbed", "app", "repo"):
        return f"/{top}"
    return posixpath.commonpath([folder for folder in inside if folder.split("/")[1] == top])


def _folders(events: list[tuple[int, Event]]) -> Iterator[str]:
    for _, event in events:
        if not isinstance(event, Shell):
            if (path := getattr(event, "path", None)) and path.startswith("/"):
                yield posixpath.dirname(path)
        elif moved := CHANGE_OF_FOLDER.match(event.command):
            yield moved[1]
        else:
            yield from map(posixpath.dirname, re.findall(r"(?<= )/[\w.-]+/[\w./-]*", event.command.partition("\n")[0]))
