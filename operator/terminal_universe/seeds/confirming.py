"""A commit's files, held against what a trajectory showed."""

import hashlib
import re
import stat
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from terminal_universe.api.seed import Seed, SeedFile
from terminal_universe.redaction.values import MARK
from terminal_universe.replay.render import render
from terminal_universe.seeds.git import Item
from terminal_universe.seeds.lines import as_lines, essence, placed, seen, written

PLACEHOLDER = re.compile(rf"({MARK}(?:[0-9a-f]{{12}})?|11111111)")
# The commit may have a stock value where the work tree had a secret, and that must not be replaced elsewhere.
UNMISTAKABLE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[^\s()]{8,}")
INSTALLED = re.compile(r"(^|/)(site-packages|dist-packages|node_modules)/")


@dataclass
class Comparison:
    agreeing: list[str] = field(default_factory=list)
    modified: list[str] = field(default_factory=list)
    """Seen whole, and other than in the commit."""
    untracked: list[str] = field(default_factory=list)
    """Seen whole, and not in the commit."""
    removed: list[str] = field(default_factory=list)
    """In the commit, though the run found them absent."""
    left_out: list[str] = field(default_factory=list)
    """Seen in part, and not in the commit."""
    faults: list[str] = field(default_factory=list)
    """Differences that cannot be laid over the commit."""
    holds_changes: bool = False
    secrets: dict[str, str] = field(default_factory=dict)
    """What the commit has where the seed has a placeholder, and that placeholder, if it can only be a secret."""
    hidden_lines: dict[str, dict[str, str]] = field(default_factory=dict)
    """By path, the commit's lines that the seed has with a placeholder, and how it has them."""


def paths_to_read(seed: Seed, tree: dict[str, Item]) -> list[str]:
    wanted = [path for path, file in seed.files.items() if file.spans or file.complete] + list(seed.changes)
    return [path for path in wanted if path in tree and stat.S_ISREG(tree[path].mode)]


def compare(seed: Seed, tree: dict[str, Item], blobs: dict[str, bytes]) -> Comparison:
    result, texts = Comparison(), {}
    for path in paths_to_read(seed, tree):
        texts[path] = blobs[tree[path].id].decode(errors="replace")
    for path, file in seed.files.items():
        shown = bool(file.spans or file.complete)
        if path in tree and stat.S_ISREG(tree[path].mode):
            _compare_file(result, path, file, texts[path] if shown else None, tree[path].id)
        elif shown and not _behind_a_link(path, tree) and not INSTALLED.search(path):
            (result.untracked if file.complete else result.left_out).append(path)
    result.removed = [path for path, change in seed.changes.items() if change.created and path in tree]
    added = {path: lines for path, lines in written(seed, seen(seed.files.values())).items() if lines and path in texts}
    result.holds_changes = any(lines <= set(map(essence, as_lines(texts[path]))) for path, lines in added.items())
    return result


def _behind_a_link(path: str, tree: dict[str, Item]) -> bool:
    names = [path, *map(str, PurePosixPath(path).parents)]
    return any(name in tree and stat.S_ISLNK(tree[name].mode) for name in names)


def _compare_file(result: Comparison, path: str, file: SeedFile, text: str | None, blob_id: str) -> None:
    """A diff's blob id is that of the index, which has either the commit's file or the one that was seen."""
    ids = [blob_id, _blob_id(render(file).encode())] if file.complete else [blob_id]
    hidden = result.hidden_lines[path] = {}
    difference = "" if text is None else _difference(file, as_lines(text), hidden)
    for real, shown in hidden.items():
        values = _placeholders(shown, real).items()
        result.secrets |= {value: placeholder for value, placeholder in values if UNMISTAKABLE.fullmatch(value)}
    if file.blob_ids and not any(each.startswith(tuple(file.blob_ids)) for each in ids):
        result.faults.append(f"{path} has the blob id {blob_id[:10]}, and not {file.blob_ids[0]}")
    elif difference and not file.complete:
        result.faults.append(f"{path} {difference}, and the trajectory shows only a part of it")
    elif difference:
        result.modified.append(path)
    elif file.spans or file.blob_ids:
        result.agreeing.append(path)


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _difference(file: SeedFile, lines: list[str], hidden: dict[str, str]) -> str:
    if file.line_count not in (None, len(lines)):
        return f"has {len(lines)} lines, and not {file.line_count}"
    for number, line in placed(file).items():
        if number > len(lines) or not _same(line, lines[number - 1], hidden):
            return f"differs at line {number}"
    present = set(map(_bare, lines))
    for line in (line for span in file.spans if span.start is None for line in span.lines):
        if PLACEHOLDER.search(line):
            if not any(_same(line, real, hidden) for real in lines):
                return "lacks a line that was seen"
        elif _bare(line) not in present:
            return "lacks a line that was seen"
    return ""


def _bare(line: str) -> str:
    """Viewers, and git's own conversion of line endings, hide these."""
    return line.removeprefix("\ufeff").rstrip()


def _same(shown: str, real: str, hidden: dict[str, str]) -> bool:
    shown, real = _bare(shown), _bare(real)
    if shown != real and not _placeholders(shown, real):
        return False
    if shown != real and not PLACEHOLDER.fullmatch(shown.strip()):  # a placeholder alone fits any line
        hidden[real] = shown
    return True


def _placeholders(shown: str, real: str) -> dict[str, str]:
    """What each placeholder stands for. Empty if the lines differ in more than that."""
    first, *rest = PLACEHOLDER.split(shown)
    if not rest or not real.startswith(first) or not real.endswith(rest[-1]):
        return {}
    found, start = {}, len(first)
    for at in range(0, len(rest), 2):
        placeholder, following = rest[at : at + 2]
        end = len(real) - len(following) if at + 2 == len(rest) else real.find(following, start + 1)
        if end <= start:
            return {}
        found[real[start:end]], start = placeholder, end + len(following)
    return found
