"""The lines that a run saw, and those that it wrote."""

import re
from collections.abc import Iterable

from terminal_universe.api.seed import Seed, SeedFile

DISTINCTIVE_LENGTH = 12
COMMONPLACE = re.compile(r"\s*((import|from|#include|using|package|require)\b|if __name__|#!|\W*$)")


def essence(line: str) -> str:
    """Without what may differ in a copy: spacing, the kind of quotes, and the marks of a comment or a diff."""
    return "".join(line.split()).lstrip("#/+>*").replace("'", '"')


def placed(file: SeedFile) -> dict[int, str]:
    return {number: line for span in file.spans if span.start for number, line in enumerate(span.lines, span.start)}


def seen(files: Iterable[SeedFile]) -> set[str]:
    """The essence of every line."""
    return {essence(line) for file in files for span in file.spans for line in span.lines}


def written(run: Seed, known: set[str]) -> dict[str, set[str]]:
    """By path, the essence of the distinctive lines that the run wrote and that are not among the known ones."""
    return {
        path: {
            line
            for line in {essence(line) for line in change.added_lines if not COMMONPLACE.match(line)} - known
            if len(line) >= DISTINCTIVE_LENGTH
        }
        for path, change in run.changes.items()
    }


def recovered(seed: Seed) -> tuple[int, int]:
    """How many files, and how many of their lines."""
    counts = [sum(len(span.lines) for span in file.spans) for file in seed.files.values()]
    return sum(map(bool, counts)), sum(counts)


def as_lines(text: str) -> list[str]:
    """Only a line feed ends a line, unlike in `str.splitlines`."""
    return text.removesuffix("\n").split("\n") if text else []
