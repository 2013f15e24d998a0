"""What the results of many tools share: wrappers, marks of omission and numbered lines."""

import re

from terminal_universe.trajectories.events import CUT, Run
from terminal_universe.trajectories.transcript import Call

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
OMISSION_WORDS = (
    "truncated",
    "TRUNCATED",
    "mitted",
    "<response clipped>",
    "[Showing l",
    "content cleared]",
    "[REDACTED",
)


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
    if not any(word in text for word in OMISSION_WORDS) or len(pieces := OMISSION.split(text)) == 1:
        return text
    first, *middle, last = pieces
    return CUT.join([first.rstrip("\r\n"), *(piece.strip("\r\n") for piece in middle), last.lstrip("\r\n")])


def from_terminal(text: str) -> str:
    """Undo the carriage return that a pseudo-terminal puts before each line feed."""
    if "\r" not in text:
        return text
    plain = text.replace("\r\n", "\n")
    return plain.removesuffix("\r") if (len(text) - len(plain)) * 2 >= text.count("\n") else text


def numbered_runs(rows: list[str], pattern: re.Pattern[str]) -> list[Run]:
    """The rows that match, in runs. The pattern's groups are the number and the text."""
    runs: list[Run] = []
    expected, lines = -1, list[str]()
    for found in filter(None, map(pattern.match, rows)):
        digits, text = found.groups("")
        if CUT not in text:
            if int(digits) != expected:
                runs.append(Run(expected := int(digits), lines := []))
            lines.append(text)
            expected += 1
    return runs


def last_number(runs: list[Run]) -> int:
    return (runs[-1].start or 1) + len(runs[-1].lines) - 1 if runs else 0


def argument(call: Call, *names: str) -> str | None:
    return next((value for name in names if isinstance(value := call.arguments.get(name), str)), None)


def number(value: object) -> int | None:
    return int(str(value)) if re.fullmatch(r"-?\d{1,9}", str(value)) else None


def path_of(call: Call) -> str | None:
    return argument(
        call, "file_path", "path", "filePath", "absolute_path", "notebook_path", "target_file", "filename", "file"
    )
