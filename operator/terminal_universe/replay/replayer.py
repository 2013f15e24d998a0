"""Events in, initial workspace out. Nothing is ever executed, and no file is touched."""

import re
from dataclasses import dataclass
from operator import itemgetter

from terminal_universe.replay import effects
from terminal_universe.replay.recovery import RecoveredFile, recover
from terminal_universe.replay.shell import interpreter
from terminal_universe.replay.workspace import File, Workspace, ancestors
from terminal_universe.trajectories.events import Hunk, Shell, Trajectory
from terminal_universe.trajectories.transcript import Origin

UNFIT_PATH = re.compile(r"(?i:/\.git(?:/|$))|[\0-\x1f\ufffd\ud800-\udfff]|[^/]{256}|^/(?:dev|proc|sys)/")
DEVICES = ("dev/", "proc", "sys/")
ONLY_NAMED = RecoveredFile()
SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class FileChange:
    """What the agent did to one file."""

    created: bool
    """The file certainly did not exist at the start."""
    deleted: bool
    final_text: str | None
    """The file at the end, if every line of it is known."""
    edits: list[Hunk] | None
    """If every change is known: in order, each numbered as the file was when it was made, or with no number."""
    added_lines: list[str]
    """What the agent wrote and the file is not known to have held before."""


@dataclass(slots=True)
class Replay:
    """Paths are absolute and normalised."""

    format: str
    root: str
    requests: list[str]
    origin: Origin
    files: dict[str, RecoveredFile]
    changes: dict[str, FileChange]
    files_at_end: int
    lines_at_end: int
    notes: list[str]

    def relative(self, path: str) -> str | None:
        """None for a path outside the project."""
        prefix = self.root.rstrip("/") + "/"
        return path[len(prefix) :] if path.startswith(prefix) else None


def clean(text: str) -> str:
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)


def replay(trajectory: Trajectory) -> Replay:
    workspace = Workspace(clean(trajectory.root), starts_clean=trajectory.starts_clean)
    for workspace.step, event in trajectory.events:
        if isinstance(event, Shell):
            interpreter.run(workspace, event)
        else:
            effects.apply(workspace, event)
    folders = workspace.folders | {
        f for path, file in workspace.files.items() if file.touched and file.present for f in ancestors(path)
    }
    known = {path: workspace.file(path) for path in _fit(workspace.files.keys() - folders)}
    named = _fit(workspace.only_named - folders)
    files = {
        path: recover(path, file.original, list(dict.fromkeys(file.blob_ids)))
        for path, file in known.items()
        if file.existed
    }
    files = dict(sorted({**dict.fromkeys(named, ONLY_NAMED), **files}.items(), key=itemgetter(0)))
    changes = {path: change for path, file in known.items() if path in workspace.changed and (change := _change(file))}
    at_end = [(path, file) for path, file in known.items() if file.present and workspace.is_inside(path)]
    files_at_end = len(at_end) + sum(workspace.is_inside(path) and not workspace.was_removed(path) for path in named)
    lines_at_end = sum(max(_known_lines(file), _span_lines(files.get(path))) for path, file in at_end)
    notes = trajectory.notes + [
        f"{clean(written)} climbs out of the workspace, so {path} is kept apart"
        for path, written in workspace.climbed.items()
        if path in known or path in files
    ]
    requests = list(map(clean, trajectory.requests))
    return Replay(
        trajectory.format,
        workspace.root,
        requests,
        trajectory.origin,
        files,
        changes,
        files_at_end,
        lines_at_end,
        notes,
    )


def _fit(paths: set[str]) -> list[str]:
    """Sorted, without git's own files and without names that no file could be given."""
    joined = "/".join(paths)
    plain = joined.isprintable() and joined.isascii() and max(map(len, paths), default=0) < 256
    return sorted(
        path
        for path in paths
        if (plain and "/." not in path and path[1:5] not in DEVICES) or not UNFIT_PATH.search(path)
    )


def _span_lines(file: RecoveredFile | None) -> int:
    return sum(len(span.lines) for span in file.spans) if file else 0


def _known_lines(file: File) -> int:
    pieces = file.current.pieces if file.current and file.touched else ()
    return sum(piece.extent for piece in pieces if len(piece.sheet.lines) == piece.sheet.total)


def _change(file: File) -> FileChange | None:
    if file.current and file.current.sheet is file.original:
        return None
    if file.current is None and not file.existed and not file.wrote:
        return None
    before = {line[0].strip() for line in file.original.lines.values()}
    before.update(line.strip() for run, _, _ in file.original.unplaced for line in run.lines)
    added = [clean(line) for line in file.wrote if line.strip() and line.strip() not in before]
    final = file.current.exact() if file.current and file.present else None
    edits = file.edits if file.followed else None
    return FileChange(file.existed is False, file.current is None, final and clean(final), edits, added)
