"""What completion may not do, checked on what it left. Each fault is a sentence for the agent."""

import math
import posixpath
import re
from collections.abc import Iterator

from terminal_universe.api.seed import Seed, SeedFile
from terminal_universe.replay.render import GAP_MARK, render
from terminal_universe.sandbox.protocol import WORKSPACE

DISTINCTIVE_LENGTH = 12
LINES_THAT_SHOW_A_LEAK = 3
COMMONPLACE = re.compile(r"\s*((import|from|#include|using|package|require)\b|if __name__|#!|\W*$)")
INSTALLED = re.compile(
    r"^/(usr|var|etc|lib)/|/(site-packages|dist-packages|node_modules|\.cache|\.cargo|\.m2|pkg/mod)/"
)


def recovered_line_faults(path: str, file: SeedFile, content: bytes) -> Iterator[str]:
    if file.complete:
        if content != render(file).encode():
            yield f"{path} was recovered whole, and must stay exactly as it was."
        return
    text = "\n" + content.decode(errors="surrogateescape").removesuffix("\n") + "\n"
    if GAP_MARK in text:
        yield f"{path} still has a line that stands for a gap."
    cursor = 0
    for start, lines in _runs(file):
        run = "\n" + "\n".join(lines) + "\n"
        if start is None:
            found = text.find(run)
        elif start + len(lines) - 1 == file.line_count:
            found = len(text) - len(run) if text.endswith(run, cursor) else -1
        else:
            found = text.find(run, cursor)
        if found < 0 or (start == 1 and found > 0):
            yield (
                f"{path}: the {len(lines)} recovered lines that begin with {lines[0][:80]!r} must stay together, "
                "unchanged and in their place. Add lines only where there was a gap."
            )
        elif start is not None:
            cursor = found + len(run) - 1


def _runs(file: SeedFile) -> list[tuple[int | None, list[str]]]:
    """Spans that touch are one run, with no room between them."""
    runs: list[tuple[int | None, list[str]]] = []
    for span in file.spans:
        start, lines = runs[-1] if runs else (None, [])
        if start is not None and span.start == start + len(lines):
            lines.extend(span.lines)
        else:
            runs.append((span.start, list(span.lines)))
    return runs


def _essence(line: str) -> str:
    """Without what may differ in a copy: spacing, the kind of quotes, and the marks of a comment or a diff."""
    return "".join(line.split()).lstrip("#/+>*").replace("'", '"')


class WithheldSolution:
    """The lines that only the source agent's change holds: not the project before it, and not the request."""

    def __init__(self, seed: Seed) -> None:
        known = {_essence(line) for file in seed.files.values() for span in file.spans for line in span.lines}
        requests = _essence(" ".join(seed.requests))
        self._created = {f"{WORKSPACE}/{path}" for path, change in seed.changes.items() if change.created}
        self._lines = {
            f"{WORKSPACE}/{path}": {
                line
                for line in {_essence(line) for line in change.added_lines if not COMMONPLACE.match(line)} - known
                if len(line) >= DISTINCTIVE_LENGTH and line not in requests
            }
            for path, change in seed.changes.items()
        }

    def faults(self, path: str, content: bytes | None) -> Iterator[str]:
        """For one file that completion wrote, anywhere in the sandbox. The faults never quote the solution."""
        if path in self._created:
            yield f"{path} did not exist before the request was carried out. Remove it."
        elif "/.git/objects/" in path:
            yield f"{path.partition('/.git/')[0]}/.git is a repository's history. Remove it."
        elif content and self._holds_solution(path, content):
            yield f"{path} holds code that carries out the request, or tests it. The request must be left undone."

    def _holds_solution(self, path: str, content: bytes) -> bool:
        name = posixpath.basename(path)
        suspects = {
            origin: lines
            for origin, lines in self._lines.items()
            # Among thousands of installed files, any short run of lines turns up somewhere.
            if lines and (posixpath.basename(origin) == name or not INSTALLED.search(path))
        }
        present = set(map(_essence, content.decode(errors="replace").split("\n"))) if suspects else set()
        for origin, lines in suspects.items():
            half = math.ceil(len(lines) / 2)
            if len(lines & present) >= (min(half, LINES_THAT_SHOW_A_LEAK) if origin == path else half):
                return True
        return False
