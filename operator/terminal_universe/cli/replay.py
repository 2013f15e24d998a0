"""`tu replay`: the initial workspaces of trajectories, on all cores, with no model and no sandbox."""

import argparse
import codecs
import errno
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

import msgspec

from terminal_universe.errors import Rejection, SetupError
from terminal_universe.replay.recovery import RecoveredFile, Span
from terminal_universe.replay.render import render
from terminal_universe.replay.replayer import ONLY_NAMED, Replay, replay
from terminal_universe.trajectories.reading import read_trajectory
from terminal_universe.trajectories.sources import Fault, Files, Row, find_files, unexpected

BATCH_BYTES = 2**21
BATCH_JOBS = 32
KEPT_MEMORY = 2**23
UNFIT_NAME = (errno.ENAMETOOLONG, errno.EILSEQ, errno.EINVAL)

Job = Files | Row | Fault


@dataclass(slots=True)
class Outcome:
    place: str
    line: bytes | None = None
    """What to print. None if the row could not be read."""
    remarks: list[str] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)


class FileOutput(msgspec.Struct, rename="camel"):
    complete: bool
    spans: list[Span]
    line_count: int | None
    final_newline: bool


def main(arguments: argparse.Namespace) -> int:
    """Exits with 1 if any row could not be read, after all the others."""
    gc.freeze()
    bytes(KEPT_MEMORY)  # Once glibc has freed a block this large, it keeps freed memory and spares the page faults.
    outcomes = _outcomes(_jobs(arguments.paths), arguments.json, arguments.out is not None)
    first = list(islice(outcomes, 2))
    status = 0
    for count, outcome in enumerate(chain(first, outcomes), 1):
        for remark in outcome.remarks:
            print(f"tu: {outcome.place}: {remark}", file=sys.stderr)
        if outcome.line is None:
            status = 1
            continue
        if arguments.out is not None:
            name = re.sub(r"[^\w.-]+", "-", outcome.place.rpartition("/")[2]).encode()[:80].decode(errors="ignore")
            folder = arguments.out if len(first) == 1 else arguments.out / f"{count}-{name}"
            for remark in _write(folder, outcome.texts, arguments.out):
                print(f"tu: {outcome.place}: {remark}", file=sys.stderr)
                status = 1
        try:
            sys.stdout.buffer.write(outcome.line + b"\n")
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            break
    return status


def _jobs(locations: list[str]) -> Iterator[tuple[Job, int]]:
    """Each with its size. A worker opens a small file itself. A large one is dealt out row by row."""
    for found in chain.from_iterable(map(find_files, locations)):
        if isinstance(found, Fault):
            yield found, 0
        elif (size := found.plain_size()) and size <= BATCH_BYTES:
            yield found, size
        else:
            yield from ((row, sum(map(len, row.texts)) if isinstance(row, Row) else 0) for row in found.rows())


def _outcomes(jobs: Iterable[tuple[Job, int]], as_json: bool, with_texts: bool) -> Iterator[Outcome]:
    batches = _batches(jobs)
    first = list(islice(batches, 2))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if len(first) < 2 or cores == 1:
        for batch in chain(first, batches):
            yield from _replay_batch(batch, as_json, with_texts)
        return
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    # A fork spares each worker its imports. It is not safe once a reader of Parquet or of a store has started threads.
    alone = sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1
    with ProcessPoolExecutor(cores, mp_context=get_context("fork" if alone else "spawn")) as pool:
        waiting: deque[Future[list[Outcome]]] = deque()
        for batch in chain(first, batches):
            waiting.append(pool.submit(_replay_batch, batch, as_json, with_texts))
            if len(waiting) > 3 * cores:
                yield from waiting.popleft().result()
        for future in waiting:
            yield from future.result()


def _batches(jobs: Iterable[tuple[Job, int]]) -> Iterator[list[Job]]:
    batch: list[Job] = []
    total = 0
    for job, size in jobs:
        batch.append(job)
        total += size
        if total >= BATCH_BYTES or len(batch) == BATCH_JOBS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _replay_batch(batch: list[Job], as_json: bool, with_texts: bool) -> list[Outcome]:
    rows = (row for job in batch for row in (job.rows() if isinstance(job, Files) else [job]))
    gc.disable()  # Replay makes many small objects and next to no cycles, so collecting as it goes is waste.
    try:
        return [_replay_row(row, as_json, with_texts) for row in rows]
    finally:
        gc.enable()


def _replay_row(row: Row | Fault, as_json: bool, with_texts: bool) -> Outcome:
    if isinstance(row, Fault):
        return Outcome(row.place, remarks=[row.message])
    try:
        result = replay(read_trajectory(row))
        files = result.files.items() if with_texts else ()
        texts = {name: render(file) for path, file in files if (name := result.relative(path))}
        return Outcome(row.place, (_as_json if as_json else _summary)(row.place, result), result.notes, texts)
    except Rejection as error:
        return Outcome(row.place, remarks=[error.message])
    except Exception as error:
        return Outcome(row.place, remarks=[unexpected(row.place, error).message])


def _as_json(place: str, result: Replay) -> bytes:
    named = _file_as_json(ONLY_NAMED)
    document = {
        "place": place,
        "format": result.format,
        "root": result.root,
        "task": result.requests[0] if result.requests else "",
        "requests": result.requests,
        "files": {path: named if file is ONLY_NAMED else _file_as_json(file) for path, file in result.files.items()},
        "changed": list(result.changes),
        "notes": result.notes,
    }
    try:
        line = msgspec.json.format(msgspec.json.encode(document), indent=0)
    except UnicodeEncodeError:  # a file's name that is not UTF-8
        return json.dumps(document, default=msgspec.to_builtins).encode()
    return (line if line.isascii() else line.decode().encode("ascii", "json")).replace(b"\x7f", rb"\u007f")


def _file_as_json(file: RecoveredFile) -> FileOutput:
    return FileOutput(file.complete, file.spans, file.line_count, file.final_newline)


def _escape(error: UnicodeError) -> tuple[str, int]:
    """Output is ASCII, so that no reader takes a character in it for the end of a line."""
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error("json", _escape)


def _summary(place: str, result: Replay) -> bytes:
    inside = [file for path, file in result.files.items() if result.relative(path)]
    lines = sum(len(span.lines) for file in inside for span in file.spans)
    shown, complete = sum(bool(file.spans) for file in inside), sum(file.complete for file in inside)
    summary = (
        f"{place}: {result.format}, {result.root}: {len(inside)} files known, {shown} with content, "
        f"{complete} complete, {lines} lines; the agent changed {len(result.changes)}"
    )
    return summary.encode(errors="replace")


def _write(folder: Path, texts: dict[str, str], out: Path) -> list[str]:
    """A remark for each name that the file system refuses. Any other failure is not the row's."""
    refused = []
    try:
        top = out.resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            try:
                _write_file(folder / name, text.encode(), top)
            except OSError as error:
                if error.errno not in UNFIT_NAME:
                    raise
                refused.append(f"cannot write {name}: {error.strerror}")
    except OSError as error:
        raise SetupError("OutputUnwritable", f"cannot write {error.filename}: {error.strerror}") from error
    return refused


def _write_file(path: Path, data: bytes, top: Path) -> None:
    """Never over a file that is there, and never through a link that leads out."""
    if not path.resolve().is_relative_to(top):
        raise SetupError("OutputUnwritable", f"{path} leads out of {top} through a link")
    if path.exists() and path.read_bytes() != data:
        raise SetupError("OutputUnwritable", f"{path} is there already, with other content: use an empty folder")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
