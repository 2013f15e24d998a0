"""Several runs into one seed. The first run's state and request hold, and another adds only what must be true there."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from terminal_universe.api.seed import Seed, SeedFile, Span
from terminal_universe.seeds.lines import as_lines, placed, recovered, seen, written
from terminal_universe.seeds.origins import commits_differ, repository_of, same_instance


class Merged(NamedTuple):
    seed: Seed
    runs: list[int]
    """The places of those that went into it, from 0."""
    conflicts: list[str]


def merge(runs: list[Seed]) -> Merged:
    first = runs[0]
    seed, accepted, conflicts = first.model_copy(update={"files": dict(first.files)}), [0], []
    for place, run in enumerate(runs[1:], 1):
        objections = (objection for other in accepted for objection in _objections(runs[other], run))
        if objection := next(_unrelated(first, run), None) or next(objections, None):
            conflicts.append(f"trajectory {place + 1} started from another state, and is left out: {objection}")
            continue
        accepted.append(place)
        for path, file in run.files.items():
            if not _may_differ(path, run, runs):
                seed.files[path] = _joined(seed.files[path], file) if path in seed.files else file
            elif file.spans and not (path in first.files and first.files[path].complete):
                conflicts.append(f"trajectory {place + 1}'s lines of {path} are left out: a run changed that file")
    seed.files = dict(sorted(seed.files.items()))
    seed.files_at_end += len(seed.files.keys() - first.files.keys() - first.changes.keys())
    seed.lines_at_end += recovered(_unchanged(seed))[1] - recovered(_unchanged(first))[1]
    return Merged(seed, accepted, conflicts)


def started(run: Seed) -> datetime | None:
    try:
        time = datetime.fromisoformat(run.origin.started_at or "")
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _unchanged(seed: Seed) -> Seed:
    """The first run has counted the files that it changed as they were at its end."""
    return seed.model_copy(update={"files": {path: seed.files[path] for path in seed.files.keys() - seed.changes}})


def _unrelated(first: Seed, run: Seed) -> Iterator[str]:
    one, other = PurePosixPath(first.root), PurePosixPath(run.root)
    named_alike = repository_of(first) and repository_of(first) == repository_of(run)
    shares_lines = any(
        seen([first.files[path]]) & seen([run.files[path]]) - {""} for path in first.files.keys() & run.files
    )
    if one in other.parents or other in one.parents or not (one == other or named_alike or shares_lines):
        yield f"nothing shows that {run.root} is the folder {first.root}"


def _objections(earlier: Seed, run: Seed) -> Iterator[str]:
    one, other = earlier.origin, run.origin
    if len({repository_of(earlier), repository_of(run)} - {None}) > 1:
        yield "it names another repository"
    if commits_differ(one.commit, other.commit):
        yield "it names another commit"
    if not (one.commit and other.commit):
        if len({one.instance_id, other.instance_id} - {None}) > 1:
            yield "it names another benchmark task"
        if len({one.branch, other.branch} - {None}) > 1:
            yield "it names another branch"
    for writer, viewer, who in ((earlier, run, "it shows"), (run, earlier, "another run shows")):
        for path, lines in written(writer, seen(writer.files.values())).items():
            if path in viewer.files and writer.changes[path].created:
                yield f"{who} {path}, which the other created"
            elif path in viewer.files and lines & seen([viewer.files[path]]) and not same_instance(writer, viewer):
                yield f"{who} lines in {path} that the other wrote"
    for path in sorted(earlier.files.keys() & run.files):
        yield from (f"{path} {how}" for how in _differences(earlier.files[path], run.files[path]))


def _differences(one: SeedFile, other: SeedFile) -> Iterator[str]:
    """Viewers differ in what they show of a line's end, so that is no conflict."""
    ours, theirs = placed(one), placed(other)
    for number in sorted(ours.keys() & theirs):
        if ours[number].rstrip() != theirs[number].rstrip():
            yield f"differs at line {number}"
    counts = {one.line_count, other.line_count} - {None}
    if len(counts) > 1 or any(count is not None and max([0, *ours, *theirs]) > count for count in counts):
        yield "differs in length"
    if one.blob_ids and other.blob_ids and commits_differ(one.blob_ids[0], other.blob_ids[0]):
        yield "has another blob id"
    for whole, part in ((one, other), (other, one)):
        if whole.complete and seen([part]) - seen([whole]) - {""}:
            yield "differs in its lines"


def _may_differ(path: str, run: Seed, runs: list[Seed]) -> bool:
    """Whether a change may lie between the first run's start and this one's, unseen by either."""
    first = runs[0]
    for writer in runs:
        if path not in writer.changes:
            continue
        if writer is not run and _may_follow(run, writer, path):
            return True
        if writer is not first and _is_later(first, writer) and _may_follow(first, writer, path):
            return True
    return False


def _is_later(one: Seed, other: Seed) -> bool:
    times = started(one), started(other)
    return bool(times[0] and times[1] and times[0] > times[1])


def _may_follow(viewer: Seed, writer: Seed, path: str) -> bool:
    if same_instance(viewer, writer) or _is_later(writer, viewer):
        return False
    if path not in viewer.files or path not in writer.files:
        return True
    # A line that the writer did away with, still in its place, shows the file as it was before.
    change, before = writer.changes[path], placed(writer.files[path])
    if change.final_text is not None:
        gone = set(before.values()) - set(as_lines(change.final_text))
    else:
        edits = change.edits or []
        gone = {line for edit in edits for line in edit.old} - {line for edit in edits for line in edit.new}
    shown = placed(viewer.files[path]).items()
    return not any(line.strip() and line in gone and before.get(number) == line for number, line in shown)


def _joined(one: SeedFile, other: SeedFile) -> SeedFile:
    blob_ids = list(dict.fromkeys(one.blob_ids + other.blob_ids))
    if whole := next((file for file in (one, other) if file.complete), None):
        return whole.model_copy(update={"blob_ids": blob_ids})
    both = other.spans + one.spans
    lines = {n: (line, span.step) for span in both if span.start for n, line in enumerate(span.lines, span.start)}
    spans = []
    for (_, step), run in groupby(enumerate(sorted(lines)), lambda at: (at[1] - at[0], lines[at[1]][1])):
        numbers = [number for _, number in run]
        spans.append(Span(start=numbers[0], lines=[lines[number][0] for number in numbers], step=step))
    known = {line.strip() for line, _ in lines.values()} | {""}
    for span in (span for span in one.spans + other.spans if span.start is None):
        if news := [at for at, line in enumerate(span.lines) if line.strip() not in known]:
            known.update(line.strip() for line in span.lines)
            spans.append(Span(start=None, lines=span.lines[news[0] : news[-1] + 1], step=span.step))
    return SeedFile(
        spans=spans,
        line_count=other.line_count if one.line_count is None else one.line_count,
        final_newline=one.final_newline and other.final_newline,
        blob_ids=blob_ids,
    )
