"""The one stream that every format and tool vocabulary is read into. Paths are as the agent wrote them."""

from enum import IntEnum

from msgspec import Struct, field

from terminal_universe.trajectories.transcript import Origin

CUT = "\0"
"""Stands in shown text for whatever was left out. The line that holds it is lost, and so is the count of lines."""


class Fidelity(IntEnum):
    """What a viewer may have done to a line. Each level includes those before it."""

    EXACT = 0
    NO_CR = 1
    NO_TABS = 2
    SCREEN = 3
    """Trailing blanks are gone too."""


def split_lines(text: str) -> list[str]:
    """Only a line feed ends a line, unlike in str.splitlines."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def squeezed(text: str) -> str:
    return "".join(text.split())


class Run(Struct):
    """Lines that followed one another."""

    start: int | None
    lines: list[str]
    likely_start: int | None = None
    """Where an unplaced run starts, unless blank lines were trimmed from its front."""


class View(Struct):
    path: str
    runs: list[Run]
    fidelity: Fidelity
    total: int | None = None
    final_newline: bool | None = None
    blank_or_end: int | None = None
    """A line that is either empty or just past the end: many viewers number one there."""

    @classmethod
    def whole(cls, path: str, text: str, fidelity: Fidelity) -> "View":
        lines = split_lines(text)
        return cls(path, [Run(1, lines)], fidelity, len(lines), text.endswith("\n") or not text)


class Write(Struct):
    path: str
    text: str
    existed: bool | None


class Replace(Struct):
    """A replacement that succeeded. Unless `every` is set, `old` was in the file just once."""

    path: str
    old: str
    new: str
    every: bool = False
    leaves: Fidelity = Fidelity.NO_CR
    """What the tool may have done to the rest of the file as it saved it."""
    echo: View | None = None
    """The lines around the change, afterwards."""
    literal: bool = True
    """False if the tool also accepts an `old` that matches only roughly."""


class Splice(Struct):
    path: str
    start: int
    removed: int
    lines: list[str]
    leaves: Fidelity = Fidelity.NO_CR


class Hunk(Struct):
    old: list[str]
    new: list[str]
    start: int | None = None


class Patch(Struct):
    """Hunks that were applied in order, each where its old lines matched."""

    path: str
    hunks: list[Hunk]


class Remove(Struct):
    path: str


class Move(Struct):
    path: str
    target: str


class Rewrite(Struct):
    """A change that cannot be followed, to one file or, with no path, to any."""

    path: str | None
    wrote: str = ""


class Listing(Struct):
    paths: list[str]
    all_files: bool
    """False if folders may be among them."""


class Folder(Struct):
    """The shell is known to be here."""

    path: str


class Output(Struct):
    text: str
    fidelity: Fidelity = Fidelity.EXACT
    start_trimmed: bool = False
    end_trimmed: bool = False
    in_order: bool = True
    """Standard error stands where it was written, and not before or after all the rest."""
    keeps_indent: bool = False
    """Trimming took only blank lines from the start."""


class Shell(Struct):
    command: str
    output: Output | None
    """None if it is not known whether the command ran."""
    exit_code: int | None = None
    keeps_folder: bool | None = True
    """Whether a `cd` lasts until the next command, if that is known."""
    folder: str | None = None
    """Where this one command ran."""


class Program(Struct):
    """Source code that a tool ran."""

    source: str


class Submission(Struct):
    """A git diff from the commit that was checked out to the files as they are now."""

    diff: str


Event = (
    View | Write | Replace | Splice | Patch | Remove | Move | Rewrite | Listing | Folder | Shell | Program | Submission
)


class Trajectory(Struct):
    format: str
    root: str
    requests: list[str]
    events: list[tuple[int, Event]]
    """Each with its step: the place of its tool call, from 1."""
    origin: Origin = field(default_factory=Origin)
    starts_clean: bool = False
    """It ran on a fresh checkout, so the files at the start are those of the commit."""
    notes: list[str] = []
