"""A replay as the document that is stored."""

from dataclasses import asdict

from terminal_universe.api.seed import Change, Edit, Origin, Seed, SeedFile
from terminal_universe.errors import Rejection
from terminal_universe.replay.replayer import FileChange, Replay, clean, replay
from terminal_universe.trajectories.reading import read_trajectory
from terminal_universe.trajectories.rows import Row


def seed_from_row(row: Row) -> Seed:
    return seed_from_replay(replay(read_trajectory(row)))


def seed_from_replay(result: Replay) -> Seed:
    if not result.requests:
        raise Rejection("NoRequest", "the trajectory holds no request from a user")
    files = {path: SeedFile.model_validate(file, from_attributes=True) for path, file in result.files.items()}
    return Seed(
        format=result.format,
        root=result.root,
        requests=result.requests,
        files={name: file for path, file in files.items() if (name := result.relative(path))},
        outside_files={path: file for path, file in files.items() if not result.relative(path)},
        changes={name: _change(change) for path, change in result.changes.items() if (name := result.relative(path))},
        files_at_end=result.files_at_end,
        lines_at_end=result.lines_at_end,
        origin=Origin(**{name: clean(value) for name, value in asdict(result.origin).items() if value}),
        notes=result.notes,
    )


def texts_beside_seed(result: Replay) -> dict[str, list[str]]:
    """What the files were seen to hold and a seed does not keep, under the seed's name for each file."""
    runs = {path: file.loose for path, file in result.files.items() if file.loose}
    for path, change in result.changes.items():
        runs[path] = runs.get(path, []) + (change.runs_at_end if change.final_text is None else [])
    return {result.relative(path) or path: list(dict.fromkeys(map("\n".join, found))) for path, found in runs.items()}


def _change(change: FileChange) -> Change:
    edits = None
    if change.edits is not None and change.final_text is None:
        edits = [Edit(start=e.start, old=list(map(clean, e.old)), new=list(map(clean, e.new))) for e in change.edits]
    return Change(
        created=change.created,
        added_lines=change.added_lines,
        deleted=change.deleted,
        final_text=change.final_text,
        edits=edits,
    )
