"""What completion may not do, checked on what it left. Each fault is a sentence for the agent."""

import math
import posixpath
import re
from collections.abc import Iterable, Iterator

from terminal_universe.api.seed import Seed, SeedFile
from terminal_universe.replay.render import GAP_MARK, render
from terminal_universe.sandbox.protocol import WORKSPACE
from terminal_universe.seeds.lines import essence, seen, written

LINES_THAT_SHOW_A_LEAK = 3
GIT_OBJECT = re.compile(r"(.*)/objects/(?:[0-9a-f]{2}/[0-9a-f]{38}(?:[0-9a-f]{24})?|pack/.*\.pack)")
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


class WithheldSolution:
    """The lines that only a source agent's change holds: not the project before it, and not the request."""

    def __init__(
        self,
        seed: Seed,
        other_runs: Iterable[Seed] = (),
        known_lines: Iterable[str] = (),
        known_paths: Iterable[str] = (),
    ) -> None:
        runs, known = [seed, *other_runs], seen(seed.files.values()) | set(map(essence, known_lines))
        requests = essence(" ".join(seed.requests))
        created = {path for run in runs for path, change in run.changes.items() if change.created}
        self._created = {f"{WORKSPACE}/{path}" for path in created.difference(seed.files, known_paths)}
        self._lines = [
            (f"{WORKSPACE}/{path}", {line for line in lines if line not in requests})
            for run in runs
            for path, lines in written(run, known).items()
        ]

    def faults(self, path: str, content: bytes | None) -> Iterator[str]:
        """For one file that completion wrote, anywhere in the sandbox. The faults never quote the solution."""
        if path in self._created:
            yield f"{path} did not exist before the request was carried out. Remove it."
        elif history := GIT_OBJECT.fullmatch(path):
            yield f"{history[1]} is a repository's history. Remove it."
        elif content and self._holds_solution(path, content):
            yield f"{path} holds code that carries out the request, or tests it. The request must be left undone."

    def _holds_solution(self, path: str, content: bytes) -> bool:
        name = posixpath.basename(path)
        suspects = [
            (origin, lines)
            for origin, lines in self._lines
            # Among thousands of installed files, any short run of lines turns up somewhere.
            if lines and (posixpath.basename(origin) == name or not INSTALLED.search(path))
        ]
        present = set(map(essence, content.decode(errors="replace").split("\n"))) if suspects else set()
        for origin, lines in suspects:
            half = math.ceil(len(lines) / 2)
            if len(lines & present) >= (min(half, LINES_THAT_SHOW_A_LEAK) if origin == path else half):
                return True
        return False
