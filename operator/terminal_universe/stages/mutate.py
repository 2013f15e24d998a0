"""A verifier's strength: undo parts of a passing solution, one at a time, and see whether it notices."""

import difflib
import random
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from terminal_universe.api.documents import Strength, Task, Workspace
from terminal_universe.errors import Rejection
from terminal_universe.sandbox.protocol import WORKSPACE
from terminal_universe.sandbox.snapshots import changed_files, load_index, load_snapshot
from terminal_universe.stages.check import run_suite
from terminal_universe.stages.stage import Result, Stage
from terminal_universe.store.folder import FolderStore

FILE_BYTES = 256 * 2**10
MOST_FILES = 200
# No verifier should notice these, so undoing them would measure nothing.
BESIDE_THE_POINT = re.compile(
    r"/(\.[^/]+|__pycache__|node_modules|site-packages|[^/]*\.egg-info|tests?|docs?|build|dist|target)/"
    r"|/(test_[^/]*|[^/]*[._](test|spec)\.\w+|conftest\.py|CHANGE\w*|README\w*)$|\.(md|rst|pyc|log|lock|sum)$|-lock\.\w+$"
)
WITHOUT_EFFECT = re.compile(rb"\s*(#(\s|$)|//|/\*|\*(\s|/|$)|$)")


class Mutant(NamedTuple):
    name: str
    path: str
    content: bytes | None
    """None removes the file."""


async def measure_strength(stage: Stage, task: Task, solution: str, most: int) -> Result:
    after = await _changes(stage.store, solution)
    before = await _originals(stage.store, task.workspace.snapshot, set(after))
    mutants = await stage.services.workers.run(draw_mutants, before, after, most, task.name)
    caught = {}
    solved = task.workspace.model_copy(update={"snapshot": solution, "reference": None})
    for mutant in mutants:
        with suppress(OSError, Rejection):  # a mutant that cannot be made says nothing of the verifier
            _, faults = await run_suite(stage, task, await _mutated(stage, solved, mutant), "until_failure")
            caught[mutant.name] = bool(faults)
    message = f"{sum(caught.values())} of {len(caught)} mutants caught"
    return await stage.result("Completed", "Measured", message, Strength(caught=caught))


def draw_mutants(before: dict[str, bytes | None], after: dict[str, bytes | None], most: int, seed: str) -> list[Mutant]:
    """`before` lacks the files that the solution created, and has None for those too large to compare."""
    parts = [(path, hunk) for path in sorted(after) for hunk in _parts(path, before, after[path])]
    drawn = random.Random(seed).sample(parts, min(most, len(parts)))
    return [_undo(path, hunk, before.get(path), after[path]) for path, hunk in drawn]


Hunk = tuple[int, int, int, int]


def _parts(path: str, before: dict[str, bytes | None], new: bytes | None) -> Iterator[Hunk | None]:
    """None stands for the whole file."""
    old = before.get(path)
    if path in before and old is None:
        return
    if old is None or new is None:
        yield from [None] if old or new else []
        return
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    for kind, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(
        None, old_lines, new_lines
    ).get_opcodes():
        changed = old_lines[old_start:old_end] + new_lines[new_start:new_end]
        if kind != "equal" and not all(map(WITHOUT_EFFECT.match, changed)):
            yield old_start, old_end, new_start, new_end


def _undo(path: str, hunk: Hunk | None, old: bytes | None, new: bytes | None) -> Mutant:
    if hunk is None or old is None or new is None:
        return Mutant(path, path, old)
    old_start, old_end, new_start, new_end = hunk
    lines = new.splitlines(keepends=True)
    lines[new_start:new_end] = old.splitlines(keepends=True)[old_start:old_end]
    return Mutant(f"{path}:{new_start + 1}", path, b"".join(lines))


async def _changes(store: FolderStore, snapshot: str) -> dict[str, bytes | None]:
    """The text files that the solution wrote, and as None, the paths that it deleted."""
    index = await load_index(store, await load_snapshot(store, snapshot))
    virtualenvs = tuple(
        each.path.removesuffix("pyvenv.cfg") for each in index.entries if each.path.endswith("/pyvenv.cfg")
    )

    def matters(path: str) -> bool:
        ours = path.startswith(f"{WORKSPACE}/") and not path.startswith(virtualenvs)
        return ours and path.isprintable() and not BESIDE_THE_POINT.search(path)

    changes: dict[str, bytes | None] = dict.fromkeys(list(filter(matters, index.deleted))[:MOST_FILES])
    async for path, content in changed_files(store, snapshot, max_bytes=FILE_BYTES):
        if matters(path) and content is not None and b"\0" not in content and len(changes) < 2 * MOST_FILES:
            changes[path] = content
    return changes


async def _originals(store: FolderStore, snapshot: str | None, paths: set[str]) -> dict[str, bytes | None]:
    found: dict[str, bytes | None] = {}
    while snapshot and paths:
        async for path, content in changed_files(store, snapshot, max_bytes=FILE_BYTES):
            if path in paths:
                found[path] = content
        layer = await load_snapshot(store, snapshot)
        paths = paths - found.keys() - set((await load_index(store, layer)).deleted)
        snapshot = layer.parent
    return found


async def _mutated(stage: Stage, solved: Workspace, mutant: Mutant) -> str:
    sandbox = await stage.fresh(solved, "1", snapshots=True)
    if mutant.content is None:
        await sandbox.script('rm -f -- "$1"', mutant.path)
    else:
        await sandbox.write_file(mutant.path, mutant.content)
    return await sandbox.snapshot()
