"""Events in, initial workspace out. Nothing is ever executed, and no file is touched."""

import re
from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from terminal_universe.replay import effects
from terminal_universe.replay.lines import texts_of
from terminal_universe.replay.recovery import RecoveredFile, recover
from terminal_universe.replay.shell import interpreter
from terminal_universe.replay.workspace import File, Workspace, ancestors, below
from terminal_universe.trajectories.events import Hunk, Shell, Trajectory
from terminal_universe.trajectories.transcript import Origin

UNFIT_PATH = re.compile(r"(?i:/\.git(?:/|$))|[\0-\x1f\ufffd\ud800-\udfff]|^/(?:dev|proc|sys)/")
LONG_NAME = re.compile(rb"[^/]{256}")
DEVICES = ("/dev/", "/proc/", "/sys/")
PRINTABLE = bytes(range(32, 127))
ONLY_NAMED = RecoveredFile()
SURROGATE = re.compile("[\ud800-\udfff]")


class FileChange:
    """What the agent did to one file. Only a seed needs the particulars, so they are worked out when asked for."""

    def __init__(self, file: File) -> None:
        self._file = file
        self.created = file.existed is False
        """The file certainly did not exist at the start."""
        self.deleted = file.current is None
        self.edits: list[Hunk] | None = file.edits if file.followed else None
        """If every change is known: in order, each numbered as the file was when it was made, or with no number."""

    @cached_property
    def final_text(self) -> str | None:
        """The file at the end, if every line of it is known."""
        final = self._file.current.exact() if self._file.current and self._file.present else None
        return final and clean(final)

    @property
    def runs_at_end(self) -> list[list[str]]:
        """What is known of the file after its changes."""
        if not (text := self._file.current):
            return []
        loose = [run for piece in text.pieces for run, _, _ in piece.sheet.unplaced]
        return [run.lines for run in text.runs() + loose]

    @property
    def added_lines(self) -> list[str]:
        """What the agent wrote and the file is not known to have held before."""
        before = {"", *map(str.strip, texts_of(self._file.original.lines.blocks))}
        for run, _, _ in self._file.original.unplaced:
            before.update(map(str.strip, run.lines))
        return [clean(line) for line in self._file.wrote if line.strip() not in before]


class Replay(Struct):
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
    known = {path: workspace.file(path) for path in _fit(workspace.files, folders)}
    named = _fit(workspace.only_named, folders)
    files = {
        path: recover(path, file.original, list(dict.fromkeys(file.blob_ids)))
        for path, file in known.items()
        if file.existed
    }
    files = dict.fromkeys(sorted([*named, *files]), ONLY_NAMED) | files
    changes = {path: FileChange(file) for path, file in known.items() if path in workspace.changed and _differs(file)}
    at_end = [(path, file) for path, file in known.items() if file.present and workspace.is_inside(path)]
    files_at_end = len(at_end) + workspace.count_remaining(named)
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


def _fit(paths: Mapping[str, object], folders: set[str]) -> list[str]:
    """Sorted, without folders, git's own files, and names that no file could be given."""
    ordered = suspects = sorted(paths)
    joined = "".join(ordered).encode(errors="surrogatepass")
    if not joined.translate(None, PRINTABLE) and max(map(len, ordered), default=0) < 256:
        suspects = [path for path in ordered if "/." in path] if b"/.git" in joined.lower() else []
        suspects += [path for folder in DEVICES for path in below(ordered, folder)]
    unfit = {*filter(_is_unfit, suspects), *(paths.keys() & folders)}
    return [path for path in ordered if path not in unfit] if unfit else ordered


def _is_unfit(path: str) -> bool:
    return bool(UNFIT_PATH.search(path) or LONG_NAME.search(path.encode()))


def _span_lines(file: RecoveredFile | None) -> int:
    return sum(len(span.lines) for span in file.spans) if file else 0


def _known_lines(file: File) -> int:
    pieces = file.current.pieces if file.current and file.touched else ()
    return sum(piece.extent for piece in pieces if piece.sheet.lines.count == piece.sheet.total)


def _differs(file: File) -> bool:
    return file.current.sheet is not file.original if file.current else bool(file.existed or file.wrote)
