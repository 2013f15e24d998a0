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
    blob_ids: list[str] = []
    """Abbreviated, as git diffs gave them for the file before it was changed."""
    endings_seen: bool = False
    """Carriage returns and the last line feed are as they were. Most viewers hide them, and then LF is assumed."""


class Edit(Schema):
    """Lines that were replaced by others."""

    start: int | None
    """The first old line's number, as the file was at the time. If None, the first and last may be parts of lines."""
    old: list[str]
    new: list[str]


class Change(Schema):
    """What the source agent did to one file. It is withheld from every model and every sandbox."""

    created: bool = False
    """The file certainly did not exist at the start."""
    added_lines: list[str] = []
    """Lines that the agent wrote and that the file is not known to have held before."""
    deleted: bool = False
    final_text: str | None = None
    """The file at the end, if every line of it is known."""
    edits: list[Edit] | None = None
    """The changes in order, if all of them are known and `final_text` is not."""


class Origin(Schema):
    """What the trajectory says of where it came from."""

    repository: str | None = None
    commit: str | None = None
    branch: str | None = None
    started_at: str | None = None
    session_id: str | None = None
    instance_id: str | None = None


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
    origin: Origin = Origin()
    notes: list[str] = []
    """For the user: damage that was survived, and paths that climb out of the workspace."""
    secrets_replaced: int = 0
