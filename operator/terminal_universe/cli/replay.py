"""`tu replay`: the initial workspaces of trajectories, on all cores, with no model and no sandbox."""

import argparse
import gc
import json
import os
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from terminal_universe.errors import Rejection, SetupError
from terminal_universe.replay.render import render
from terminal_universe.replay.replayer import Replay, replay
from terminal_universe.trajectories.reading import read_trajectory
from terminal_universe.trajectories.sources import Fault, Row, read_rows

BATCH_CHARACTERS = 2**20
BATCH_ROWS = 32


@dataclass(slots=True)
class Outcome:
    place: str
    line: str | None = None
    """What to print. None if the row could not be read."""
    remarks: list[str] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)


def main(arguments: argparse.Namespace) -> int:
    """Exits with 1 if any row could not be read, after all the others."""
    rows = (row for path in arguments.paths for row in read_rows(path))
    outcomes = _outcomes(rows, arguments.json, arguments.out is not None)
    first = list(islice(outcomes, 2))
    status = 0
    for count, outcome in enumerate(chain(first, outcomes), 1):
        for remark in outcome.remarks:
            print(f"tu: {outcome.place}: {remark}", file=sys.stderr)
        if outcome.line is None:
            status = 1
            continue
        if arguments.out is not None:
            name = re.sub(r"[^\w.-]+", "-", outcome.place.rpartition("/")[2])[:80]
            _write(
                arguments.out if len(first) == 1 else arguments.out / f"{count}-{name}", outcome.texts, arguments.out
            )
        try:
            print(outcome.line, flush=True)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            break
    return status


def _outcomes(rows: Iterable[Row | Fault], as_json: bool, with_texts: bool) -> Iterator[Outcome]:
    batches = _batches(rows)
    first = list(islice(batches, 2))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if len(first) < 2 or cores == 1:
        for batch in chain(first, batches):
            yield from _replay_batch(batch, as_json, with_texts)
        return
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    # Readers of Parquet and of object stores start threads, so forking is not safe.
    with ProcessPoolExecutor(cores, mp_context=get_context("spawn")) as pool:
        waiting: deque[Future[list[Outcome]]] = deque()
        for batch in chain(first, batches):
            waiting.append(pool.submit(_replay_batch, batch, as_json, with_texts))
            if len(waiting) > 3 * cores:
                yield from waiting.popleft().result()
        for future in waiting:
            yield from future.result()


def _batches(rows: Iterable[Row | Fault]) -> Iterator[list[Row | Fault]]:
    batch: list[Row | Fault] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += sum(map(len, row.texts)) if isinstance(row, Row) else 0
        if size >= BATCH_CHARACTERS or len(batch) == BATCH_ROWS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _replay_batch(batch: list[Row | Fault], as_json: bool, with_texts: bool) -> list[Outcome]:
    gc.disable()  # Replay makes many small objects and next to no cycles, so collecting as it goes is waste.
    try:
        return [_replay_row(row, as_json, with_texts) for row in batch]
    finally:
        gc.enable()


def _replay_row(row: Row | Fault, as_json: bool, with_texts: bool) -> Outcome:
    if isinstance(row, Fault):
        return Outcome(row.place, remarks=[row.message])
    try:
        result = replay(read_trajectory(row))
    except Rejection as error:
        return Outcome(row.place, remarks=[error.message])
    texts = {
        name: render(file) for path, file in result.files.items() if with_texts and (name := result.relative(path))
    }
    return Outcome(row.place, (_as_json if as_json else _summary)(row.place, result), result.notes, texts)


def _as_json(place: str, result: Replay) -> str:
    files = {
        path: {
            "complete": file.complete,
            "spans": [{"start": span.start, "lines": span.lines, "step": span.step} for span in file.spans],
            "lineCount": file.line_count,
            "finalNewline": file.final_newline,
        }
        for path, file in result.files.items()
    }
    task = result.requests[0] if result.requests else ""
    head = {"place": place, "format": result.format, "root": result.root, "task": task, "requests": result.requests}
    return json.dumps({**head, "files": files, "changed": list(result.changes), "notes": result.notes})


def _summary(place: str, result: Replay) -> str:
    inside = [file for path, file in result.files.items() if result.relative(path)]
    lines = sum(len(span.lines) for file in inside for span in file.spans)
    shown, complete = sum(bool(file.spans) for file in inside), sum(file.complete for file in inside)
    summary = (
        f"{place}: {result.format}, {result.root}: {len(inside)} files known, {shown} with content, "
        f"{complete} complete, {lines} lines; the agent changed {len(result.changes)}"
    )
    return summary.encode(errors="replace").decode()


def _write(folder: Path, texts: dict[str, str], out: Path) -> None:
    """Never over a file that is there, and never through a link that leads out."""
    try:
        top = out.resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            path = folder / name
            if not path.resolve().is_relative_to(top):
                raise SetupError("OutputUnwritable", f"{path} leads out of {out} through a link")
            if path.exists() and path.read_bytes() != text.encode():
                raise SetupError(
                    "OutputUnwritable", f"{path} is there already, with other content: use an empty folder"
                )
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
    except OSError as error:
        raise SetupError("OutputUnwritable", f"cannot write {error.filename}: {error.strerror}") from error
