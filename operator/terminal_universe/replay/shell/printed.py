"""From the output of a reading pipeline to views of files."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import groupby

from terminal_universe.replay import names
from terminal_universe.replay.shell import sed
from terminal_universe.replay.shell.readers import GREP_NUMBER, SCREEN_NUMBER, TAB_NUMBER, Ranges, Reader
from terminal_universe.replay.text import ENDLESS
from terminal_universe.replay.workspace import Workspace
from terminal_universe.trajectories.bash import UNKNOWN
from terminal_universe.trajectories.events import CUT, Fidelity, Output, Run, View, split_lines
from terminal_universe.trajectories.tools.results import Numbering, last_number

COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
NAMED_MATCH = re.compile(r"([^:\s][^:]{0,300}):")
NAMED_NUMBERED_MATCH = re.compile(r"([^:\s][^:]{0,300}):\d{1,9}:")


def count_of(ranges: Ranges, total: int | None = None) -> int:
    return sum(max(0, min(stop, ENDLESS if total is None else total + 1) - start) for start, stop in ranges)


def nth(ranges: Ranges, place: int) -> int | None:
    for start, stop in ranges:
        if place <= stop - start:
            return start + place - 1
        place -= stop - start
    return None


def number_pattern(reader: Reader, output: Output) -> Numbering | None:
    expanded = reader.number is TAB_NUMBER and output.fidelity is Fidelity.SCREEN and "\t" not in output.text
    return SCREEN_NUMBER if expanded else reader.number


def learn(workspace: Workspace, reader: Reader, output: Output) -> None:
    text = without_colour(output.text) if reader.searched else output.text
    rows = split_lines(text)
    if reader.searched and "Binary file " in text:
        rows = [CUT if re.match(r"Binary file .* matches$", row) else row for row in rows]
    if reader.named is not False and (groups := _by_file(reader, rows)):
        for name, own in groups.items():
            if path := workspace.resolve(name):
                _see(workspace, path, _searched(reader, own, GREP_NUMBER if reader.number else None), output)
    elif not reader.named and (path := workspace.resolve(reader.files[0])):
        if reader.named is None and not (workspace.knows(path) or names.looks_like_a_file(path)):
            return
        if reader.named is None and path in workspace.folders:
            return
        if reader.number:
            _learn_numbered(workspace, path, reader, rows, output)
        elif reader.ranges is None:
            _see(workspace, path, _searched(reader, rows[_lost_indent(output) :], None), output)
        else:
            _learn_counted(workspace, path, reader, rows, output)


def _see(
    workspace: Workspace,
    path: str,
    runs: list[Run],
    output: Output,
    total: int | None = None,
    *,
    ends_line: bool = False,
) -> None:
    if not runs and total is None:
        return
    newline = (
        None if total is None or output.end_trimmed or ends_line else output.text.endswith("\n") or not output.text
    )
    last = runs[-1] if runs and output.end_trimmed and output.fidelity < Fidelity.SCREEN else None
    if last and last.lines and last.start and output.text.endswith(last.lines[-1]):  # It may have lost trailing blanks.
        end = Run(last.start + len(last.lines) - 1, [last.lines.pop()])
        workspace.see(path, View(path, runs, output.fidelity, total))
        workspace.see(path, View(path, [end], Fidelity.SCREEN))
    else:
        workspace.see(path, View(path, runs, output.fidelity, total, newline))


def _lost_indent(output: Output) -> bool:
    return output.start_trimmed and not output.keeps_indent


def _by_file(reader: Reader, rows: list[str]) -> dict[str, list[str]]:
    """Each file's rows without its name. Names come from matching lines, where a colon ends them."""
    pattern = NAMED_NUMBERED_MATCH if reader.number else NAMED_MATCH
    found = {match[1] for match in map(pattern.match, rows) if match}
    found = {name for name in found if CUT not in name and _is_searched(reader, name)}
    if reader.context:  # A line of context that holds a colon looks like a match in a file with a longer name.
        found = {
            name
            for name in found
            if not any(
                name[:at] in found or names.looks_like_a_file(name[:at]) for at, sign in enumerate(name) if sign == "-"
            )
        }
    groups: dict[str, list[str]] = {}
    previous = None
    for row in rows if found else ():
        name: str | None = row.partition(":")[0]
        if name not in found:
            heads = (row[:at] for at, sign in enumerate(row[:300]) if sign == "-") if reader.context else ()
            owners = [head for head in heads if head in found]
            name = owners[0] if len(owners) == 1 else None
        if name:
            groups.setdefault(name, []).extend(
                [row[len(name) + 1 :]] if name == previous else ["--" + CUT, row[len(name) + 1 :]]
            )
        previous = name
    return groups


def _is_searched(reader: Reader, name: str) -> bool:
    if not reader.files or any(UNKNOWN in file for file in reader.files):
        return " " not in name and (names.looks_like_a_file(name) or (bool(reader.number) and "/" in name))
    for file in reader.files:
        if (name == file and reader.named) or name.startswith(file.rstrip("/") + "/"):
            return True
        if re.search(r"[*?[]", file) and (fnmatchcase(name, file) or fnmatchcase(name, file.rstrip("/") + "/*")):
            return " " not in name
    return file == "." and " " not in name and names.looks_like_a_file(name) and "/" in name


def _searched(reader: Reader, rows: list[str], number: Numbering | None) -> list[Run]:
    if number:
        return number.runs("\n".join(rows))
    runs = [Run(None, [])]
    for row in rows:
        if CUT in row or (row == "--" and reader.context):
            runs.append(Run(None, []))
            continue
        runs[-1].lines.append(row)
        if not reader.adjacent or (reader.ends and sed.matches(reader.ends, row) is not False):
            runs.append(Run(None, []))
    return [run for run in runs if run.lines]


def _learn_numbered(workspace: Workspace, path: str, reader: Reader, rows: list[str], output: Output) -> None:
    pattern = number_pattern(reader, output) or GREP_NUMBER
    if output.start_trimmed and rows and pattern is SCREEN_NUMBER and (digits := re.match(r"\d+", rows[0])):
        rows[0] = " " * (6 - digits.end()) + rows[0]
    runs, broken = pattern.runs("\n".join(rows)), rows
    if sum(len(run.lines) for run in runs) < len(rows):
        # A row that is no numbered line may be the rest of the one before, which a carriage return split.
        broken = [
            row + CUT if after != "--" and CUT not in after and not pattern.match(after) else row
            for row, after in zip(rows, [*rows[1:], "--"], strict=False)
        ]
        runs = runs if broken == rows else pattern.runs("\n".join(broken))
    counted = reader.numbered
    if counted is None or len(counted) != 1:
        _see(workspace, path, [Run(None, [line]) for run in runs for line in run.lines], output)
        return
    for run in runs:
        run.start = (run.start or 1) + counted[0][0] - 1
    total = None
    if reader.ranges and runs and broken == rows and CUT not in rows[-1] and not reader.searched:
        last = last_number(runs)
        if any(start <= last < stop - 1 for start, stop in reader.ranges) and not output.text.endswith(CUT):
            total = last
    _see(workspace, path, runs, output, total, ends_line=reader.ends_line)


def _learn_counted(workspace: Workspace, path: str, reader: Reader, rows: list[str], output: Output) -> None:
    ranges, total = reader.ranges or [], workspace.text(path).total
    uncut = CUT not in output.text
    blocks = [rows] if uncut and rows else [list(b) for cut, b in groupby(rows, lambda row: CUT in row) if not cut]
    limit = min(count_of(ranges, total), reader.last or ENDLESS)
    if not ranges or (uncut and len(rows) > min(count_of(ranges), reader.last or ENDLESS)):
        return
    full = uncut and len(rows) == limit
    first: int | None = 1
    if reader.last is not None:
        sized = total is not None or workspace.text(path).at_least() >= ranges[-1][1] - 1
        whole = uncut and len(rows) < reader.last and not output.start_trimmed and not output.end_trimmed
        first = 1 if whole else max(1, count_of(ranges, total) - reader.last + 1) if sized else None
    runs: list[Run] = []
    for block in blocks:
        at_top = block is blocks[0] and CUT not in rows[0]
        place = first if at_top and (full or not output.start_trimmed) else None
        likely = nth(ranges, first) if at_top and first and len(ranges) == 1 else None
        if at_top and _lost_indent(output) and likely != 1:  # A file's first line rarely has any.
            block, place, likely = block[1:], place and place + 1, likely and likely + 1
        if place:
            runs += _placed(ranges, place, block)
        elif len(ranges) == 1:
            runs.append(Run(None, block, likely))
        else:
            runs += [Run(None, [line]) for line in block]
    end = None
    if uncut and first and not output.start_trimmed and not output.end_trimmed:
        reached = first + len(rows) - 1
        last, following = nth(ranges, reached) if rows else 0, nth(ranges, reached + 1)
        end = last if last is not None and following == last + 1 and reader.last != 0 else None
    _see(workspace, path, [run for run in runs if run.lines], output, end, ends_line=reader.ends_line)


def _placed(ranges: Ranges, place: int, rows: list[str]) -> Iterator[Run]:
    offset = 1 - place
    for start, stop in ranges:
        if lines := rows[max(0, offset) : max(0, offset + stop - start)]:
            yield Run(start + max(0, -offset), lines)
        offset += stop - start


def without_colour(text: str) -> str:
    return COLOUR.sub("", text) if "\x1b" in text else text
