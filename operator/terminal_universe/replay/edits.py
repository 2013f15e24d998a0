"""Edits that name text rather than line numbers: finding where they fell, and following them."""

from terminal_universe.replay.text import MAX_BUILT_CHARACTERS, Text
from terminal_universe.replay.workspace import Workspace
from terminal_universe.trajectories.events import Fidelity, Hunk, Replace, Run, Splice, View, split_lines


def splice(workspace: Workspace, path: str, edit: Splice, old: list[str] | None = None) -> None:
    text = workspace.text(path)
    if edit.start < 1 or (text.total is not None and edit.start > text.total + 1):
        workspace.change(path, Text.unknown(), edit.lines)
        return
    if old is None:
        old = [line for run in Text(text.part(edit.start, edit.start + edit.removed)).runs() for line in run.lines]
    hunk = Hunk(old, edit.lines, edit.start) if len(old) == edit.removed else None
    changed = text.spliced(edit.start, edit.removed, edit.lines, workspace.step, edit.leaves)
    workspace.change(path, changed, edit.lines, hunk)


def replace(workspace: Workspace, path: str, edit: Replace) -> None:
    workspace.exists(path)
    text = workspace.text(path)
    old, new = edit.old.replace("\r\n", "\n"), edit.new.replace("\r\n", "\n")
    if (whole := text.exact()) is not None and (edit.every or not whole.endswith("\n") or whole.endswith(old)):
        _replace_in_whole(workspace, path, whole, edit)
    elif not edit.every and (place := _find(text.runs(), old, new) or _find_by_echo(workspace, path, edit, old, new)):
        start, before, after = place
        ending = "\r" if "\r" in _line(text, start) else ""
        lines = [line + ending for line in after]
        splice(
            workspace, path, Splice(path, start, len(before), lines, edit.leaves), [line + ending for line in before]
        )
    else:
        if edit.literal and (inner := old.split("\n")[1:-1]):
            workspace.see(path, View(path, [Run(None, inner)], max(edit.leaves, Fidelity.NO_CR)))
        workspace.change(
            path, Text.unknown(), split_lines(new), None if edit.every else Hunk(old.split("\n"), new.split("\n"))
        )
    if edit.echo:
        workspace.see(path, edit.echo)


def _line(text: Text, number: int) -> str:
    return "".join(line for run in Text(text.part(number, number + 1)).runs() for line in run.lines)


def _replace_in_whole(workspace: Workspace, path: str, whole: str, edit: Replace) -> None:
    old, new = edit.old, edit.new
    if old not in whole:
        old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
    count = whole.count(old)
    if count != 1 and not (edit.every and count and len(whole) + count * len(new) <= MAX_BUILT_CHARACTERS):
        workspace.change(path, Text.unknown(), split_lines(new))
        return
    after = whole.replace(old, new)
    hunk = Hunk(split_lines(whole), split_lines(after), 1)
    wrote = set(hunk.new).difference(hunk.old)
    workspace.change(path, Text.literal(after, workspace.step), [line for line in hunk.new if line in wrote], hunk)


def _find(runs: list[Run], old: str, new: str) -> tuple[int, list[str], list[str]] | None:
    """The first line of the one place that holds `old`, and the lines there before and after the replacement."""
    found = []
    for run in runs:
        if "\r" in (joined := "\n".join(run.lines) + "\n"):
            joined = joined.replace("\r\n", "\n")
        if (at := joined.find(old)) < 0:
            continue
        if joined.find(old, at + 1) >= 0:
            return None
        first, end = joined.rfind("\n", 0, at) + 1, at + len(old)
        head = joined[first:at] + new
        aligned = old.endswith("\n") and (head.endswith("\n") or not head)
        last = end if aligned else joined.find("\n", end) + 1
        # The line feed after a run's last line is only assumed: the file may end without one.
        if not last or (not aligned and last == len(joined) == end + 1 and (head.endswith("\n") or not head)):
            return None
        start = (run.start or 1) + joined.count("\n", 0, first)
        found.append((start, split_lines(joined[first:last]), split_lines(head + joined[end:last])))
    return found[0] if len(found) == 1 else None


def _find_by_echo(
    workspace: Workspace, path: str, edit: Replace, old: str, new: str
) -> tuple[int, list[str], list[str]] | None:
    """The echo shows the new text in its place, which tells what stood there before."""
    if not edit.echo or not edit.literal or not new.strip() or not (place := _find(edit.echo.runs, new, old)):
        return None
    start, after, before = place
    earlier = View(path, [Run(start, before)], max(edit.echo.fidelity, edit.leaves))
    if workspace.text(path).contradiction(earlier) is not None:
        return None
    workspace.see(path, earlier)
    return start, before, after


def patch(workspace: Workspace, path: str, hunks: list[Hunk], *, literal: bool = True) -> None:
    """A patch tool searches for each hunk, so its place is certain only if no unknown line could have matched first."""
    workspace.exists(path)
    before = workspace.text(path)
    places = [_place(before, hunk) for hunk in hunks]
    starts = [place for place in places if place is not None]
    ends = [start + len(hunk.old) for start, hunk in zip(starts, hunks, strict=False)]
    if len(starts) == len(hunks) and all(end <= start for end, start in zip(ends, starts[1:], strict=False)):
        for start, hunk in reversed(list(zip(starts, hunks, strict=True))):
            splice(workspace, path, Splice(path, start, len(hunk.old), hunk.new, Fidelity.NO_CR), hunk.old)
        return
    if literal:
        workspace.see(path, View(path, [Run(None, hunk.old) for hunk in hunks if hunk.old], Fidelity.SCREEN))
    after = before.shuffled([line for hunk in hunks for line in hunk.new], only_added=all(hunk.new for hunk in hunks))
    for hunk in hunks:
        workspace.change(path, after, [line for line in hunk.new if line not in hunk.old], hunk)


def _place(text: Text, hunk: Hunk) -> int | None:
    if not hunk.old:
        return None
    wanted = "\n" + "\n".join(hunk.old) + "\n"
    starts: list[int] = []
    for run in (runs := text.runs()):
        joined, at = "\n" + "\n".join(run.lines) + "\n", -1
        while (at := joined.find(wanted, at + 1)) >= 0 and len(starts) < 50:
            starts.append((run.start or 1) + joined.count("\n", 0, at))
    if hunk.start in starts:
        return hunk.start
    all_known = runs and runs[0].start == 1 and len(runs[0].lines) == text.total
    return starts[0] if len(starts) == 1 and (all_known or sum(bool(line.strip()) for line in hunk.old) >= 3) else None
