"""Keystrokes and terminal screens, as Terminus records them, read as commands and their output.

Only prompts mark where a command's output starts and ends. A typed command that no prompt is seen to take may have
gone to a pager or an interpreter, so it is reported with no output, as one that may have run.
"""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from terminal_universe.trajectories import bash
from terminal_universe.trajectories.events import CUT, Event, Fidelity, Folder, Output, Program, Shell, squeezed

WIDTH = 160
NARROW_WIDTH = 80
"""A terminal's default. It is suspected where a row just fills it, until a wider row is seen."""
WRAP_MARGIN = 12
"""A row that wraps inside a run of spaces loses them, so a row a little short of the width may have wrapped too."""
LOOKAHEAD = 50
HEADING = re.compile(r"^(New Terminal Output|Current Terminal Screen):\n", re.MULTILINE)
PROMPT = re.compile(r"@[\w.-]{1,80}:([/~][^\n#$]{0,200})[#$](?: |$)")
USER = re.compile(r"(?:\([\w.-]+\) )*[a-z_][\w-]*")
OMISSION = re.compile(r"\n\[\.\.\. output limited to \d+ bytes; \d+ interior bytes omitted \.\.\.\]\n?")
KEY = re.compile(r"[CM]-.|Escape|Tab|Up|Down|Left|Right|Space|BSpace|PageUp|PageDown")
HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*['"\\]?(\w+)""")
INTERPRETER_ECHO = re.compile(r"\n(?:\(Pdb\)|\(gdb\)|>>>) (.+)")
INTERPRETER = re.compile(
    r"(?:^|[&;] *)(?:(?:uv|poetry) run |\w+=\S* )*(?:\S*/)?(?:i?python[\d.]*|node|irb)(?: -[a-zA-Z]+)*(?: -i \S+)? *$"
)
INTERPRETER_PROMPT = re.compile(r">>>| *\.\.\.:?|\(Pdb\)|ipdb>|In \[\d+\]:|irb\S+")
REMEMBERED_INPUT = 8000
MAY_CLOSE = re.compile(r"""['")}]|\b(?:fi|done|esac)\b""")
WIDE_CHARACTER = re.compile("[^\0-\u10ff]")
PAGER = re.compile(r"\n(?::|\(END\)|--More--.*|lines \d+-\d+.*)$", re.MULTILINE)


class Input:
    """What was typed into a running program. A line may write to a path that an earlier one named."""

    def __init__(self) -> None:
        self._text = ""

    def program(self, typed: str) -> Program:
        program = Program(f"{self._text}\n{typed}")
        self._text = program.source[-REMEMBERED_INPUT:]
        return program


class Terminal:
    def __init__(self) -> None:
        self._unsent = self._user = ""
        self._late: list[str] = []
        self._input: Input | None = None
        self._is_wide = False

    def events(self, keystrokes: list[str], screen: str | None) -> list[Event]:
        if screen and screen.startswith("Previous response had parsing errors"):
            return []
        typed = list(self._commands(keystrokes))
        if not self._input and any(map(_starts_interpreter, typed)):
            self._input = Input()
        # When in the turn the interpreter wrote is not known, so it counts both before and after the commands.
        programs = [self._input.program("".join(keystrokes))] if self._input else []
        if INTERPRETER_PROMPT.fullmatch(end := (screen or "")[-300:].rstrip().rpartition("\n")[2]):
            self._input = self._input or Input()
        elif self._input and PROMPT.search(end):
            self._input = None
        return [*programs, *self._shell_events(typed, screen), *programs]

    def _shell_events(self, typed: list[str], screen: str | None) -> Iterator[Event]:
        pending = deque(self._late + typed)
        reported, self._late = len(self._late), []
        heading = HEADING.search(screen or "")
        if screen and heading:
            text = OMISSION.sub(CUT, screen[heading.end() :].partition("\nAre you sure you want to mark")[0])
            if heading[1] == "Current Terminal Screen":  # It may start with commands of earlier turns.
                pending, reported = deque(typed), 0
            yield from self._read(text.rstrip().split("\n"), pending, heading[1] == "New Terminal Output")
            if pending and (swallowed := {squeezed(line)[:40] for line in INTERPRETER_ECHO.findall("\n" + text)}):
                pending = deque(c for c in pending if squeezed(c.partition("\n")[0])[:40] not in swallowed)
        waiting = list(pending)[max(0, len(pending) - len(typed)) :] if reported else list(pending)
        yield from (Shell(command, None) for command in waiting)
        self._late = waiting[-LOOKAHEAD:]

    def _commands(self, keystrokes: list[str]) -> Iterator[str]:
        for keys in keystrokes:
            if KEY.fullmatch(keys.strip()):
                self._unsent = ""
            else:
                self._unsent += "\n" if keys == "Enter" else keys
        *lines, rest = self._unsent.split("\n")
        start, delimiter, attempts = 0, None, 0
        for index, line in enumerate(lines):
            if (
                delimiter is None
                and "<<" in line
                and (heredoc := HEREDOC.search(line))
                and heredoc[1] in map(str.strip, lines[index:])
            ):
                delimiter = heredoc[1]
            elif line.strip() == delimiter:
                delimiter = None
            if delimiter is not None or line.endswith(("\\", "&&", "|")):
                continue
            command = "\n".join(lines[start : index + 1])
            attempts += 1
            if (attempts == 1 or MAY_CLOSE.search(line)) and (_is_complete(command) or attempts > 500):
                yield from [command] if command.strip() else []
                start, attempts = index + 1, 0
        if start < len(lines):
            yield "\n".join(lines[start:])
        self._unsent = rest if len(rest) > 1 else ""  # A lone letter is for a pager.

    def _before(self, prompt: re.Match[str]) -> str:
        """Output that ended without a line feed, on the row of a prompt."""
        front = prompt.string[: prompt.start()]
        return front.removesuffix(self._user) if self._user and front.endswith(self._user) else CUT

    def _read(self, rows: list[str], pending: deque[str], is_new: bool) -> Iterator[Event]:
        self._is_wide = self._is_wide or max(map(len, rows)) > NARROW_WIDTH
        prompts = [(index, found) for index, row in enumerate(rows) if "@" in row and (found := PROMPT.search(row))]
        if (
            prompts
            and USER.fullmatch(user := prompts[0][1].string[: prompts[0][1].start()])
            and not (self._user and user.endswith(self._user) and user[0] != "(")
        ):
            self._user = user
        echoes = [squeezed(rows[index][prompt.end() :]) for index, prompt in prompts]
        owners = _owners(echoes, pending, from_end=not is_new)
        taken, top = 0, 0
        for place, (index, prompt) in enumerate(prompts):
            if (owner := owners[place]) is None and (echoes[place] or place < len(prompts) - 1):
                top = index + 1
                continue
            # Commands whose prompts are out of sight ran if the shell went on to take this one.
            hidden = (len(pending) + taken if owner is None else owner) - taken
            lost = rows[top:index]
            scrolled = not is_new and top == 0
            cut = max((at for at, row in enumerate(lost) if CUT in row), default=None) if hidden else None
            for left in range(hidden, 0, -1):
                command, output = pending.popleft(), None
                if left == 1 and (scrolled or cut is not None) and (owner is not None or hidden == 1):
                    tail = [CUT, *lost[0 if cut is None else cut + 1 :], self._before(prompt)]
                    output = _output(tail, pending, self._is_wide)
                yield Shell(command, output if output and "\n> " not in output.text else None)
            taken += hidden
            yield Folder(prompt[1])
            if owner is None:
                return
            command, taken = pending.popleft(), taken + 1
            end, closing = prompts[place + 1] if place + 1 < len(prompts) else (len(rows), None)
            body = rows[_after_echo(command, rows, index, prompt.end(), end) : end]
            body.append(self._before(closing) if closing else CUT)
            following = owners[place + 1] if closing else None
            whole = following == owner + 1 or (following is None and not pending)
            if not whole and (first_cut := next((at for at, row in enumerate(body) if CUT in row), None)) is not None:
                body = [*body[:first_cut], CUT]
            yield Shell(command, _output(body, pending, self._is_wide))
            top = index


def _starts_interpreter(command: str) -> bool:
    end = command[-80:]
    return ("python" in end or "node" in end or "irb" in end) and bool(INTERPRETER.search(end))


def _is_complete(command: str) -> bool:
    try:
        bash.parse(command + "\n")
    except bash.Unparsable:
        return False
    return True


def _owners(echoes: list[str], pending: deque[str], *, from_end: bool) -> list[int | None]:
    """For each prompt, which typed command it echoes."""
    firsts = [squeezed(command.lstrip("\n").partition("\n")[0]) for command in pending]
    order = range(len(firsts))[::-1] if from_end else range(len(firsts))
    owners: list[int | None] = []
    position = 0
    for echo in reversed(echoes) if from_end else echoes:
        for ahead in range(position, min(position + LOOKAHEAD, len(order))) if echo else ():
            first = firsts[order[ahead]]
            if first == echo or (len(echo) > 20 and first.startswith(echo)):
                owners.append(order[ahead])
                position = ahead + 1
                break
        else:
            owners.append(None)
    return owners[::-1] if from_end else owners


def _after_echo(command: str, rows: list[str], index: int, column: int, end: int) -> int:
    """The first row after the command's echo, or `end` if the echo is not what was typed."""
    if rows[index][column:] == command:
        return min(index + 1, end)
    wanted = squeezed(command)
    position = len(squeezed(rows[index][column:]))
    for at in range(index + 1, end):
        if position >= len(wanted):
            return at
        row = squeezed(rows[at])
        row = row[1:] if row.startswith(">") and not wanted.startswith(row, position) else row
        if not wanted.startswith(row, position):
            rows[end - 1] += CUT
            return end - 1
        position += len(row)
    return end


def _output(rows: list[str], pending: deque[str], is_wide: bool) -> Output:
    """Rows that may have wrapped, and keys echoed while the command still ran, are cut out."""
    ahead = {line for command in islice(pending, LOOKAHEAD) for line in command.split("\n", 3)[:3] if line.strip()}
    text = "\n".join(rows)
    widest = max(map(len if text.isascii() else _columns, rows))
    width = NARROW_WIDTH if widest == NARROW_WIDTH and not is_wide else WIDTH
    if widest >= width - WRAP_MARGIN or CUT in text or not ahead.isdisjoint(rows):
        text = "\n".join(_trusted(rows, ahead, width))
    if paused := PAGER.search(text):
        text = text[: paused.start() + 1] + CUT
    return Output(text, Fidelity.SCREEN)


def _trusted(rows: list[str], ahead: set[str], width: int) -> Iterator[str]:
    wrapped = False
    for row in rows:
        wraps = (len(row) if row.isascii() else _columns(row)) >= width - WRAP_MARGIN
        yield CUT if wraps or wrapped or row in ahead else row
        wrapped = wraps or CUT in row


def _columns(row: str) -> int:
    return len(row) if row.isascii() else len(row) + len(WIDE_CHARACTER.findall(row))
