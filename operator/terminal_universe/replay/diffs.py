"""Unified diffs. One from git shows two states of a file and the way between them, however the change was made."""

import re

from msgspec import Struct

from terminal_universe.replay.text import Text
from terminal_universe.replay.workspace import Workspace, ancestors
from terminal_universe.trajectories.events import CUT, Fidelity, Hunk, Run, View

HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
INDEX = re.compile(r"index ([0-9a-f]{7,})\.\.([0-9a-f]{7,})")


class FileDiff(Struct):
    old_path: str | None = None
    new_path: str | None = None
    blob_ids: tuple[str, str] | None = None
    hunks: list[tuple[Hunk, int]] = []
    """Each with the number of its first new line."""
    whole: bool = False
    """No hunk is missing or cut short."""


def parse(text: str, *, ends_whole: bool) -> list[FileDiff]:
    rows = text.split("\n")
    diffs: list[FileDiff] = []
    current: FileDiff | None = None
    blob_ids, at = None, 0
    while at < len(rows):
        row, at = rows[at], at + 1
        if CUT in row:  # What follows may belong to another file.
            if current:
                current.whole = False
            current = blob_ids = None
        elif row.startswith("diff "):
            current = blob_ids = None
        elif index := INDEX.match(row):
            blob_ids = (index[1], index[2])
        elif row.startswith("--- ") and at < len(rows) and rows[at].startswith("+++ ") and CUT not in rows[at]:
            current, at = FileDiff(_path(row), _path(rows[at]), blob_ids, whole=True), at + 1
            diffs.append(current)
        elif current and (header := HUNK.match(row)):
            at = _read_hunk(current, header, rows, at)
    if current and not ends_whole:
        current.whole = False
    return diffs


def _path(row: str) -> str | None:
    name = row[4:].partition("\t")[0].strip()
    return None if name == "/dev/null" else name


def _read_hunk(diff: FileDiff, header: re.Match[str], rows: list[str], at: int) -> int:
    old_count, new_count = int(header[2] or 1), int(header[4] or 1)
    hunk = Hunk([], [], int(header[1]) + (old_count == 0))
    while at < len(rows) and (len(hunk.old) < old_count or len(hunk.new) < new_count):
        row = rows[at]
        if CUT in row or row[:1] not in ("", " ", "-", "+", "\\") or (not row and at == len(rows) - 1):
            break
        if row[:1] in ("", " ", "-"):
            hunk.old.append(row[1:])
        if row[:1] in ("", " ", "+"):
            hunk.new.append(row[1:])
        at += 1
    diff.whole = diff.whole and (len(hunk.old), len(hunk.new)) == (old_count, new_count)
    if len(hunk.old) <= old_count and len(hunk.new) <= new_count:
        diff.hunks.append((hunk, int(header[3]) + (new_count == 0)))
    return at


def learn(workspace: Workspace, diffs: list[FileDiff], fidelity: Fidelity, *, from_commit: bool, to_now: bool) -> None:
    for diff in diffs:
        name = diff.new_path or diff.old_path or ""
        if name[:2] not in ("a/", "b/") or not (path := _in_repository(workspace, name[2:])):
            continue
        if diff.old_path and diff.old_path[2:] != name[2:]:
            continue
        file = workspace.file(path)
        unchanged = file.current is not None and file.current.sheet is file.original and not file.touched
        if diff.old_path is None and not file.existed:
            file.touched = file.touched or workspace.ran_programs
            continue
        new = View(path, [Run(start, hunk.new) for hunk, start in diff.hunks], fidelity)
        old = View(path, [Run(hunk.start, hunk.old) for hunk, _ in diff.hunks], fidelity)
        if unchanged and (workspace.ran_programs or not to_now):  # Either a program changed it, or it started so.
            file.dirty, file.current, file.followed = True, Text.unknown(), False
            if diff.new_path:
                workspace.exists(path)
            continue
        if to_now and diff.new_path:
            workspace.see(path, new)
        if diff.blob_ids and (from_commit or unchanged):
            file.blob_ids.append(diff.blob_ids[unchanged])
        start = Text.of(file.original)
        file.dirty = file.dirty or unchanged or (from_commit and start.contradiction(old) is not None)
        if from_commit and diff.old_path and workspace.commit_is_start and not file.dirty and file.existed is not False:
            file.existed = True
            start.learn(old, workspace.step)
            if to_now and diff.whole and diff.new_path and not file.followed:
                _reconnect(workspace, path, diff)


def _reconnect(workspace: Workspace, path: str, diff: FileDiff) -> None:
    """What was seen of a file since it was rewritten out of sight can now be traced back."""
    file, seen = workspace.file(path), workspace.text(path)
    text = Text.of(file.original)
    for hunk, _ in reversed(diff.hunks):
        text = text.spliced(hunk.start or 1, len(hunk.old), hunk.new, workspace.step)
        old = set(hunk.old)
        file.wrote.update(dict.fromkeys(line for line in hunk.new if line not in old))
    worst = max((b.fidelity for piece in seen.pieces for b in piece.sheet.lines.blocks), default=Fidelity.EXACT)
    view = View(path, seen.runs(), max(worst, seen.blur), seen.total)
    if text.contradiction(view) is None:
        text.learn(view, workspace.step)
        for run, step, fidelity in seen.sheet.unplaced if seen.sheet else ():
            text.learn(View(path, [run], fidelity), step)
        file.current = Text(text.pieces, seen.blur)
        workspace.changed.add(path)
        file.edits, file.followed = [hunk for hunk, _ in reversed(diff.hunks)], True


def _in_repository(workspace: Workspace, name: str) -> str | None:
    """git names files from the top of the repository, which is the current folder or one above it."""
    cwd = workspace.cwd or workspace.root
    paths = [workspace.resolve(name, top) or "" for top in dict.fromkeys((cwd, *ancestors(cwd), workspace.root))]
    if known := next((path for path in paths if workspace.knows(path)), None):
        return known
    near = [path for path in paths if workspace.is_inside(path) and path.rpartition("/")[0] in workspace.folders]
    at_top = cwd == workspace.root and workspace.commit_is_start
    return paths[0] if at_top else near[0] if len(near) == 1 and "/" in name else None
