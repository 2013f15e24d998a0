"""Which part of a command line printed which part of its output. A part whose share is in doubt gets none."""

import re
from collections import Counter

from msgspec.structs import replace

from terminal_universe.replay.shell import printed
from terminal_universe.replay.shell.plan import Part, Prints
from terminal_universe.replay.text import ENDLESS
from terminal_universe.replay.workspace import Workspace
from terminal_universe.trajectories.events import CUT, Output

MAX_SHARING = 64


def share_out(workspace: Workspace, parts: list[Part], output: Output, *, files_stay: bool) -> None:
    """`files_stay` says that no part changes a file, so what is known of their lengths holds throughout."""
    printing = [part for part in parts if part.ran is not False and part.prints is not Prints.NOTHING]
    if len(printing) > MAX_SHARING:
        return
    if len(printing) == 1 and printing[0].prints is not Prints.LITERAL:
        printing[0].output = output
        return
    stray = not output.in_order and any(part.prints is Prints.ANYTHING for part in printing)
    for group, share in _between_literals(printing, output):
        _share_group(workspace if files_stay else None, group, share)
    for part in printing if stray else ():
        if part.reader and not part.reader.number:
            part.output = None


def _between_literals(parts: list[Part], output: Output) -> list[tuple[list[Part], Output]]:
    """What echo printed divides the output, if it stands there just as often as it was printed."""
    text = "\n" * output.start_trimmed + output.text + "\n" * output.end_trimmed
    signs = Counter(part.literal.strip() for part in parts if part.prints is Prints.LITERAL)
    groups: list[tuple[list[Part], Output]] = []
    group: list[Part] = []
    position = int(output.start_trimmed)
    for part in parts:
        sign = part.literal.strip()
        if part.prints is not Prints.LITERAL or not sign:
            group.append(part)
            continue
        count = text.count(sign)
        if not count and not part.ran and CUT not in text:
            continue
        start = text.find(sign, position)
        lead, _, trail = part.literal.partition(sign)
        if count != signs[sign] or start < 0 or (CUT in text and count > 1) or text.startswith(sign, start + 1):
            group.append(part)
            continue
        end = start + len(sign)
        share = replace(
            output,
            text=text[position:start].removesuffix(lead),
            start_trimmed=output.start_trimmed and not groups,
            end_trimmed=False,
        )
        if not text[position:start].endswith(lead):
            share.text += CUT
        groups.append((group, share))
        group, position = [], end + len(trail) if text.startswith(trail, end) else text.find("\n", end) + 1 or len(text)
    rest = text[position : len(text) - output.end_trimmed]
    return [*groups, (group, replace(output, text=rest, start_trimmed=output.start_trimmed and not groups))]


def _share_group(workspace: Workspace | None, parts: list[Part], output: Output) -> None:
    parts = list(parts)
    while (
        parts
        and parts[0].prints is Prints.LITERAL
        and parts[0].ran
        and output.text.startswith(parts[0].literal)
        and not output.start_trimmed
    ):
        output = replace(output, text=output.text.removeprefix(parts.pop(0).literal))
    while (
        parts
        and parts[-1].prints is Prints.LITERAL
        and parts[-1].ran
        and output.text.endswith(parts[-1].literal)
        and not output.end_trimmed
    ):
        output = replace(output, text=output.text.removesuffix(parts.pop().literal))
    if len(parts) == 1:
        parts[0].output = output
        return
    rows = re.findall(r"[^\n]*\n|[^\n]+", output.text)
    if not parts or _share_by_most(parts, rows, output):
        return
    while len(parts) > 1 and (count := _length(workspace, parts[0], parts[1], rows, output)) is not None:
        part = parts.pop(0)
        # If it read to the end of a file with no last line feed, what came next is on the same row.
        glued = part.reader and not part.reader.ends_line and not _goes_on(workspace, part)
        own = "".join(rows[: max(0, count - bool(glued))])
        part.output = replace(output, text=own + CUT * bool(part.reader), end_trimmed=False)
        rows, output = rows[count:], replace(output, start_trimmed=False)
        if glued and not _starts_as_numbered(parts[0], rows, output):
            rows = [f"{CUT}\n", *rows]
    if len(parts) == 1:
        parts[0].output = replace(output, text="".join(rows))
    elif all(part.prints is Prints.LINES for part in parts):
        _share_numbered(workspace, parts, replace(output, text="".join(rows)))
    elif all(part.prints not in (Prints.ANYTHING, Prints.LINES) for part in parts):
        # A diff is plain to see among listings and a status.
        differing = [part for part in parts if part.prints is Prints.GIT and "diff" in part.commands[0]]
        if differing == parts[-1:]:
            parts[-1].output = replace(output, text="".join(rows))


def _most(part: Part) -> int:
    if part.prints is Prints.ONE_LINE:
        return 1
    if part.prints is Prints.LITERAL and part.literal.endswith("\n"):
        return part.literal.count("\n")
    if part.reader and part.reader.ranges is not None:
        return min(printed.count_of(part.reader.ranges), part.reader.last or ENDLESS)
    return ENDLESS


def _share_by_most(parts: list[Part], rows: list[str], output: Output) -> bool:
    """If there are as many rows as the parts could print at most, each printed its most."""
    if CUT in output.text or sum(map(_most, parts)) != len(rows) or not all(part.ran for part in parts):
        return False
    position = 0
    for part in parts:
        own, position = rows[position : position + _most(part)], position + _most(part)
        part.output = replace(
            output,
            text="".join(own),
            start_trimmed=output.start_trimmed and part is parts[0],
            end_trimmed=output.end_trimmed and part is parts[-1],
        )
    return True


def _goes_on(workspace: Workspace | None, part: Part) -> bool:
    """Whether a reader's last line surely ended in a line feed."""
    if not workspace or not part.reader or not part.reader.ranges or not part.cwd:
        return False
    text = workspace.text(workspace.resolve(part.reader.files[0], part.cwd) or "")
    return text.at_least() >= part.reader.ranges[-1][1] or (text.total is not None and bool(text.final_newline))


def _numbers(part: Part, rows: list[str], output: Output) -> int | None:
    """How many rows at the front carry the very numbers that this reader prints."""
    reader = part.reader
    if not reader or not reader.ranges or reader.last or reader.numbered != [(1, ENDLESS)]:
        return None
    pattern = printed.number_pattern(reader, output)
    for place, row in enumerate(rows, 1):
        found = pattern.match(row.removesuffix("\n")) if pattern else None
        if CUT in row:
            return None
        if not found or int(found[1]) != printed.nth(reader.ranges, place):
            return place - 1
    return len(rows)


def _starts_as_numbered(part: Part, rows: list[str], output: Output) -> bool:
    return bool(_numbers(part, rows[:1], output))


def _length(workspace: Workspace | None, part: Part, following: Part, rows: list[str], output: Output) -> int | None:
    if not part.ok:
        return None
    if count := _numbers(part, rows, output):
        # Another file's numbers could carry on from where this one ended.
        alike = (
            following.reader and following.reader.number and following.reader.number is part.reader.number
            if part.reader
            else False
        )
        return count if not alike or _starts_as_numbered(following, rows[count:], output) else None
    count = _most(part)
    if part.reader:
        if (
            not workspace
            or not part.reader.ranges
            or not part.cwd
            or output.start_trimmed
            or not _goes_on(workspace, part)
        ):
            return None
        total = workspace.text(workspace.resolve(part.reader.files[0], part.cwd) or "").total
        count = min(count, printed.count_of(part.reader.ranges, total))
    elif part.prints is Prints.LITERAL and "".join(rows[:count]) != part.literal:
        return None
    return count if count <= len(rows) and CUT not in "".join(rows[:count]) else None


def _share_numbered(workspace: Workspace | None, parts: list[Part], output: Output) -> None:
    """Searches that print numbers need no telling apart if they all name their files, or all read the same one."""
    readers = [
        part.reader for part in parts if part.reader and part.reader.searched and part.reader.numbered == [(1, ENDLESS)]
    ]
    if not workspace or len(readers) < len(parts) or len({part.cwd for part in parts}) > 1:
        return
    same_file = all(reader.named is False and reader.files == readers[0].files for reader in readers)
    if same_file or all(reader.named for reader in readers):
        for part, reader in zip(parts, readers, strict=True):
            reader.context = any(other.context for other in readers)
            part.output = output
