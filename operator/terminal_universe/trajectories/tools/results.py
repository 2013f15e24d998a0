"""What the results of many tools share: wrappers, marks of omission and numbered lines."""

import re

from terminal_universe.trajectories.events import CUT, Run
from terminal_universe.trajectories.transcript import Call
from terminal_universe.trajectories.words import Words

PREAMBLE = re.compile(r"(?:OBSERVATION:|Observation:|EXECUTION RESULT of \[\w+\]:)[ \n]")
STATE = re.compile(r"\n?\(Open file: [^\n]*\)\n\(Current directory: ([^\n]*)\)\nbash-\$\s*\Z")
OMISSION = re.compile(
    r"\[\.\.\. [^\]\n]{0,80}(?:truncated|omitted)[^\]\n]{0,80}\]"
    r"|\.\.\. ?\[[^\]\n]{0,80}(?:truncated|TRUNCATED)[^\]\n]{0,120}\]"
    r"|…\d+ (?:tokens|chars) truncated…|<response clipped>|\(line truncated to|\[truncated\]|\[Omitted long"
    r"|\.\.\.(?:output|\d+ (?:lines|bytes)) truncated\.\.\.|\[Showing (?:lines|last) \d[^\]\n]*\]"
    r"|\[Previous command outputs are truncated|\[Old tool result content cleared\]|\[Output truncated"
    r"|Old environment output: \(\d+ lines omitted\)|\[REDACTED[^\]\n]*\]"
)
OMISSION_WORDS = Words(
    "truncated", "TRUNCATED", "omitted", "[Omitted", "<response clipped>", "[Showing l", "content cleared]", "[REDACTED"
)
"""Every mark holds one of these."""
DECIMALS = list(map(str, range(5000)))
INTEGER = re.compile(r"-?\d{1,9}")
MASKED = re.compile(r"\*\*\*|\S{4}\.\.\.\S{4}")


def mark_masks(text: str) -> str:
    """Hermes masks whatever looks like a secret before it shows a line."""
    return MASKED.sub(CUT, text)


def body_of(call: Call) -> str:
    """A result without what the scaffold puts around all results."""
    text = call.result or ""
    if preamble := PREAMBLE.match(text):
        text = text[preamble.end() :]
    return text[: state.start()] if (state := state_after(text)) else text


def state_after(text: str) -> re.Match[str] | None:
    return STATE.search(text, max(0, len(text) - 1000)) if "bash-$" in text[-12:] else None


def without_reminders(text: str) -> str:
    while text.rstrip().endswith("</system-reminder>") and (start := text.rfind("<system-reminder>")) >= 0:
        text = text[:start].removesuffix("\n").removesuffix("\n")
    return text


def mark_omissions(text: str) -> str:
    """A mark can fall in the middle of a line and bring line breaks of its own, so its neighbours go with it."""
    if not (hints := OMISSION_WORDS.found_in(text)):
        return text
    start, end = text.rfind("\n", 0, hints[0][1]) + 1, text.find("\n", hints[-1][1]) + 1 or len(text)
    if len(pieces := OMISSION.split(text[start:end])) == 1:
        return text
    first, *middle, last = pieces
    inner = (piece.strip("\r\n") for piece in middle)
    return CUT.join([(text[:start] + first).rstrip("\r\n"), *inner, (last + text[end:]).lstrip("\r\n")])


def from_terminal(text: str) -> str:
    """Undo the carriage return that a pseudo-terminal puts before each line feed."""
    if "\r" not in text:
        return text
    rows = text.split("\r\n")  # This is quicker than replacing two characters.
    return "\n".join(rows).removesuffix("\r") if (len(rows) - 1) * 2 >= text.count("\n") else text


class Numbering:
    """What a viewer puts in front of each line. The expression's one group is the number."""

    def __init__(self, expression: str) -> None:
        self.match = re.compile(expression).match
        self._split = re.compile(f"\n{expression}", re.MULTILINE).split

    def runs(self, text: str) -> list[Run]:
        """The rows that have a number, in runs."""
        pieces = self._split(f"\n{text}")
        numbers, rows = pieces[1::2], pieces[2::2]
        if not rows:
            return []
        rows[-1] = rows[-1].partition("\n")[0]
        start, joined = int(numbers[0]), "".join(rows)
        if numbers == DECIMALS[start : start + len(rows)] and "\n" not in joined and CUT not in joined:
            return [Run(start, rows)]
        runs: list[Run] = []
        expected, lines = -1, list[str]()
        for line_number, row in zip(map(int, numbers), rows, strict=True):
            if CUT not in (line := row.partition("\n")[0] if "\n" in row else row):
                if line_number != expected:
                    runs.append(Run(line_number, lines := []))
                lines.append(line)
                expected = line_number + 1
        return runs


def last_number(runs: list[Run]) -> int:
    return (runs[-1].start or 1) + len(runs[-1].lines) - 1 if runs else 0


def argument(call: Call, *names: str) -> str | None:
    for name in names:
        if isinstance(value := call.arguments.get(name), str):
            return value
    return None


def number(value: object) -> int | None:
    return int(str(value)) if value is not None and INTEGER.fullmatch(str(value)) else None


def path_of(call: Call) -> str | None:
    return argument(
        call, "file_path", "path", "filePath", "absolute_path", "notebook_path", "target_file", "filename", "file"
    )
