"""Solves in one sandbox and verifies in another, as a rollout does."""

from contextlib import asynccontextmanager

from terminal_universe.api.resources import Resources
from terminal_universe.api.verifier import Verifier
from terminal_universe.stages.verify import run_verifier
from terminal_universe.store.folder import FolderStore
from tests.verify import solvers


def verifier_of(source, **fields):
    """Every test function of the source, as a new test."""
    names = [line[4:].partition("(")[0] for line in source.splitlines() if line.startswith("def test_")]
    return Verifier(source=source, new_tests=names, **fields)


def outcomes(report):
    return {name: result.outcome for name, result in report.tests.items()}


class Bench:
    def __init__(self, platform, launcher):
        self._platform, self.launcher = platform, launcher

    @classmethod
    @asynccontextmanager
    async def open(cls, platform, folder):
        async with platform.launcher(FolderStore(folder)) as launcher:
            yield cls(platform, launcher)

    @asynccontextmanager
    async def sandbox(self, **fields):
        self.spec = spec = self._platform.spec(**fields)
        try:
            yield await self.launcher.start(spec)
        finally:
            await self.launcher.remove(spec)

    def for_tests(self, resources=None):
        return self.sandbox(runner=True, resources=resources or Resources())

    async def solve(self, script=":"):
        async with self.sandbox(snapshots=True) as sandbox:
            for step in (solvers.WORKSPACE, script):
                done = await sandbox.script(f"set -e\n{step}")
                assert done.exit_code == 0, done.stderr[-1000:].decode()
            return await sandbox.snapshot()

    async def verify(self, script=":", verifier=solvers.VERIFIER, resources=None):
        snapshot = await self.solve(script)
        async with self.for_tests(resources) as sandbox:
            return await run_verifier(sandbox, verifier, snapshot)
