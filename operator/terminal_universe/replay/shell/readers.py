"""Pipelines that print lines of a file: which lines, and with what in front of them."""

import re
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct, field

from terminal_universe.replay.names import word_set
from terminal_universe.replay.shell import options, sed
from terminal_universe.replay.text import ENDLESS
from terminal_universe.trajectories.bash import UNKNOWN
from terminal_universe.trajectories.tools.results import Numbering

Ranges = list[tuple[int, int]]
"""Each is a first line and the line after the last."""

TAB_NUMBER = Numbering(r" {0,5}+([0-9]{1,9}+)(?:\t|$)")
SCREEN_NUMBER = Numbering(r"(?=[ \d]{5}\d(?:  |$)) *(\d+)(?:  |$)")
GREP_NUMBER = Numbering(r"(\d{1,9})[:-]")
GREP_VALUED = ("regexp", "include", "exclude", "exclude-dir", "context", "after-context", "before-context", "max-count")
RG_VALUED = (*GREP_VALUED, "glob", "type", "type-not", "color", "max-depth", "sort")
GREP_HARMLESS = (
    *RG_VALUED,
    *word_set("line-number recursive ignore-case no-heading hidden no-ignore fixed-strings smart-case word-regexp"),
    *word_set("extended-regexp with-filename no-messages invert-match colour binary-files pcre2 multiline"),
)
AWK_RANGE = re.compile(r"\s*NR\s*(>=|>|==)\s*(\d{1,9})\s*(?:(&&|,)\s*NR\s*(<=|<|==)\s*(\d{1,9}))?\s*(\{.*\})?\s*")
AWK_PRINT = re.compile(
    r'\{\s*(?:print(?: \$0)?|print NR ?"((?:[: |-]|\\t)+)" ?\$0'
    r'|printf\(? ?"%\d?d((?:[: |]|\\t)+)%s\\n", ?NR, ?\$0\)?)\s*;?\s*\}'
)


class Reader(Struct):
    files: list[str]
    ranges: Ranges | None = field(default_factory=lambda: [(1, ENDLESS)])
    """The lines printed, as far as the file has them. None if their places cannot be counted."""
    last: int | None = None
    """Only so many lines at the end of those."""
    adjacent: bool = True
    """Lines that follow one another in the output do so in the file, unless `--` stands between them."""
    number: Numbering | None = None
    numbered: Ranges | None = None
    """The lines that the numbers count."""
    searched: bool = False
    named: bool | None = False
    """Whether each line starts with its file's name. None if that depends on whether the operand is a folder."""
    context: bool = False
    ends_line: bool = False
    """It ends the last line even if the file does not."""
    ends: re.Pattern[str] | None = None
    """A line that matches may be the last before a jump."""

    def select(self, wanted: Ranges) -> None:
        if self.ranges is None or self.last is not None:
            self.ranges, self.last, self.adjacent = None, None, self.adjacent and len(wanted) == 1
            return
        chosen, position = [], 1
        for start, stop in self.ranges:
            for low, high in wanted:
                first, end = max(low, position), min(high, position + stop - start)
                if first < end:
                    chosen.append((start + first - position, min(ENDLESS, start + end - position)))
            position += stop - start
        self.ranges = chosen

    def add_numbers(self, numbering: Numbering) -> bool:
        if self.number or self.named is not False or self.context:
            return False
        self.number, self.numbered = numbering, self.ranges if self.last is None else None
        return True


@lru_cache(maxsize=64)
def _numbering(separator: str) -> Numbering:
    """The same object for the same separator, so that readers that number alike can be told."""
    return Numbering(rf" *(\d{{1,9}}){re.escape(separator)}")


def reader_of(commands: list[list[str]]) -> Reader | None:
    if commands[0][0].rpartition("/")[2] not in STAGES:
        return None
    reader = Reader([])
    for place, (program, *arguments) in enumerate(commands):
        stage = STAGES.get(program.rpartition("/")[2])
        files = stage(reader, arguments, program) if stage else None
        if files is None or (place and files):
            return None
        reader.files += files
    if reader.named is False and (len(reader.files) != 1 or reader.files == ["-"]):
        return None
    return reader


def _cat(reader: Reader, arguments: list[str], _: str) -> list[str] | None:
    given = options.parse(arguments)
    return given.operands if given.only("n") and (not given.has("n") or reader.add_numbers(TAB_NUMBER)) else None


def _nl(reader: Reader, arguments: list[str], _: str) -> list[str] | None:
    given = options.parse(arguments, "bwsvn")
    if not given.only("bws") or given.value("b") != "a":
        return None
    reader.ends_line = True
    numbering = _numbering(given.value("s") or "\t") if given.has("w", "s") else TAB_NUMBER
    return given.operands if reader.add_numbers(numbering) else None


def _head_or_tail(reader: Reader, arguments: list[str], program: str) -> list[str] | None:
    given = options.parse(arguments, "nc", ("lines",))
    count = given.value("n", "lines", "#") or "10"
    if not given.only("n#", "lines") or not re.fullmatch(r"\+?\d{1,9}", count):
        return None
    if program.endswith("head"):
        reader.select([(1, int(count) + 1)])
    elif count.startswith("+"):
        reader.select([(max(1, int(count)), ENDLESS)])
    else:
        reader.last = min(int(count), reader.last or ENDLESS)
    return given.operands


def _sed(reader: Reader, arguments: list[str], _: str) -> list[str] | None:
    call = sed.invocation(arguments)
    if not call.commands or call.backup is not None:
        return None
    commands, limit = list(call.commands), None
    if commands[-1].name == "q" and (limit := commands.pop().numbers()) is None:
        return None
    if any(command.name != "p" for command in commands) or call.quiet != bool(commands):
        return None
    if limit:
        reader.select([(1, limit[0] + 1)])
    ranges = sorted(filter(None, (command.numbers() for command in commands)))
    if len(ranges) == len(commands) and all(a[1] <= b[0] for a, b in pairwise(ranges)):
        reader.select(ranges or [(1, ENDLESS)])
        return call.files
    last = commands[0].last or ""
    reader.ends = sed.translate(last[1:-1], call.extended) if last.startswith("/") and not reader.ends else None
    reader.adjacent = reader.adjacent and len(commands) == 1 and (bool(reader.ends) or last == "$")
    reader.adjacent = reader.adjacent and reader.ranges is not None and len(reader.ranges) == 1
    reader.ranges = reader.last = None
    return call.files


def _awk(reader: Reader, arguments: list[str], _: str) -> list[str] | None:
    if not arguments or not (found := AWK_RANGE.fullmatch(arguments[0])):
        return None
    reader.ends_line = True
    opening, first, joint, closing, last, action = found.groups()
    if (opening == "==") != (joint != "&&") or (closing == "==") != (joint == ","):
        return None
    if action:
        if not (printed := AWK_PRINT.fullmatch(action)):
            return None
        separator = (printed[1] or printed[2] or "").replace("\\t", "\t")
        if separator and not reader.add_numbers(_numbering(separator)):
            return None
    start, stop = max(1, int(first) + (opening == ">")), int(last or first) + (closing != "<")
    if stop <= start:
        return None
    reader.select([(start, stop)])
    return arguments[1:]


def _grep(reader: Reader, arguments: list[str], program: str) -> list[str] | None:
    is_rg = program.endswith("rg")
    given = options.parse(arguments, "eABCmgtT" if is_rg else "eABCm", RG_VALUED if is_rg else GREP_VALUED)
    if not given.only("eABCm#nivwxFPsaH" + ("gtTSuUN" if is_rg else "ErRIG"), *GREP_HARMLESS):
        return None
    files = given.operands if given.has("e", "regexp") else given.operands[1:]
    first = not reader.files and reader.named is False
    context = given.has("A", "B", "C", "#", "context", "after-context", "before-context")
    if given.has("n", "line-number") and not reader.add_numbers(GREP_NUMBER):
        return None
    if first:
        recursive = is_rg or given.has("r", "R", "recursive")
        several = len(files) > 1 or given.has("H", "with-filename") or (recursive and not files)
        open_ended = recursive or any(re.search(f"[*?[{UNKNOWN}]", file) for file in files)
        reader.named = True if several else None if open_ended else False
    elif given.has("H", "r", "R", "with-filename"):
        return None
    whole = reader.ranges is not None and len(reader.ranges) == 1
    reader.adjacent = reader.adjacent and context and (whole or reader.ranges is None) and not reader.ends
    reader.ranges, reader.last, reader.searched, reader.context = None, None, True, reader.context or context
    return files


def _reorder(reader: Reader, arguments: list[str], _: str) -> list[str] | None:
    reader.ranges, reader.last, reader.adjacent = None, None, False
    return [] if set(arguments) <= {"-u", "-n", "-r"} and reader.searched else None


STAGES = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "rg"), _grep),
    **dict.fromkeys(("head", "tail"), _head_or_tail),
    **dict.fromkeys(("sort", "uniq"), _reorder),
    "cat": _cat,
    "nl": _nl,
    "sed": _sed,
    "awk": _awk,
}
