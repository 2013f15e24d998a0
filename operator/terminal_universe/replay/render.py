"""The text that stands for a recovered file in a workspace."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from terminal_universe.api.seed import SeedFile
    from terminal_universe.replay.recovery import RecoveredFile

GAP_MARK = "[[ not recovered:"


def render(file: "SeedFile | RecoveredFile") -> str:
    """The known lines, with one marker line for each gap. Lines whose place is unknown come last."""
    rows: list[str] = []
    following = 1
    for span in file.spans:
        if span.start is not None:
            rows += [_gap(following, span.start - 1)] if span.start > following else []
            rows += span.lines
            following = span.start + len(span.lines)
    if file.line_count is None and not file.complete:
        rows.append(f"{GAP_MARK} any lines from {following} on ]]")
    elif following <= (file.line_count or 0):
        rows.append(_gap(following, file.line_count or 0))
    for span in file.spans:
        if span.start is None:
            rows += [f"{GAP_MARK} where the next {len(span.lines)} line(s) belong ]]", *span.lines]
    unended = not file.final_newline and rows and GAP_MARK not in rows[-1]
    return "\n".join(rows) + ("\n" if rows and not unended else "")


def _gap(first: int, last: int) -> str:
    return f"{GAP_MARK} line {first} ]]" if first == last else f"{GAP_MARK} lines {first} to {last} ]]"
