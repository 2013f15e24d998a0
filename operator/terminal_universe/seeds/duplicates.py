"""Runs on one problem. Only digests and counts are held, so a corpus of any size can pass."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from terminal_universe.api.seed import Seed
from terminal_universe.seeds.lines import recovered
from terminal_universe.seeds.origins import problem_of

COMMIT_CHARACTERS = 7


class Run(NamedTuple):
    place: str
    digest: str
    commit: str | None
    instance: str | None
    exposure: tuple[int, int]
    """Lines of the initial workspace, and then files."""

    def shares_start_with(self, other: "Run") -> bool:
        """By the rows' own word. Their lines may still say otherwise."""
        return bool((self.commit and other.commit) or (self.instance and self.instance == other.instance))


class Duplicates:
    def __init__(self) -> None:
        self._runs: dict[bytes, list[Run]] = defaultdict(list)

    def hold(self, place: str, digest: str, seed: Seed) -> bool:
        """False for a run that names no repository, and so can have no duplicate."""
        if not (problem := problem_of(seed)):
            return False
        commit = seed.origin.commit and seed.origin.commit[:COMMIT_CHARACTERS]
        exposure = recovered(seed)[1], len(seed.files)
        self._runs[problem].append(Run(place, digest, commit, seed.origin.instance_id, exposure))
        return True

    def groups(self) -> Iterator[list[Run]]:
        """The run that exposes most comes first, whatever the order of the rows."""
        for runs in self._runs.values():
            commits = {run.commit for run in runs} - {None}
            by_commit: dict[str | None, list[Run]] = defaultdict(list)
            for run in sorted(runs, key=lambda run: (run.exposure, run.digest), reverse=True):
                by_commit[run.commit if len(commits) > 1 else None].append(run)
            yield from by_commit.values()
