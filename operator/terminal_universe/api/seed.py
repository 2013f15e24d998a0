"""What replay recovered from a trajectory. It is the only form in which a trajectory is stored."""

from terminal_universe.api.base import Document, Schema


class Span(Schema):
    """Lines that followed one another in the file."""

    start: int | None
    """The first line's number, from 1. None if the place is unknown."""
    lines: list[str]
    """Without their line feeds."""
    step: int
    """The step of the trajectory that showed them."""


class SeedFile(Schema):
    """A file as it was before the source agent acted. A file known only to exist has no spans."""

    spans: list[Span] = []
    """The placed ones first, in order and without overlap."""
    line_count: int | None = None
    complete: bool = False
    final_newline: bool = True


class Change(Schema):
    """What the source agent did to one file. It is withheld from every model and every sandbox."""

    created: bool = False
    """The file certainly did not exist at the start."""
    added_lines: list[str] = []
    """Lines that the agent wrote and that the file is not known to have held before."""


class Seed(Document):
    format: str
    """The reader that recognised the trajectory."""
    root: str
    """The project's folder, as the trajectory named it."""
    requests: list[str]
    """What the user asked for, in order, without the scaffold's wrapper text."""
    files: dict[str, SeedFile]
    """By normalised path relative to the root."""
    outside_files: dict[str, SeedFile] = {}
    """By absolute path. They are kept apart, and never enter a workspace."""
    changes: dict[str, Change] = {}
    """By path relative to the root."""
    files_at_end: int
    """How many of the project's files were known to exist when the trajectory ended."""
    lines_at_end: int
    """How many of their lines were known then."""
    secrets_replaced: int = 0
