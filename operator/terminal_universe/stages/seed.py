"""The first stages: a trajectory's seed, what other runs add to it, and whether that is enough to build on."""

from terminal_universe.api.documents import Checkout, Merge
from terminal_universe.api.environment import SeedFilter, TrajectorySource
from terminal_universe.api.seed import Seed
from terminal_universe.errors import Rejection
from terminal_universe.seeds.lines import recovered
from terminal_universe.seeds.merging import merge
from terminal_universe.stages.intake import take_in_text
from terminal_universe.stages.stage import Result, Services, Stage


async def seed_of(services: Services, source: TrajectorySource) -> Seed:
    if source.digest:
        return await services.store.load(Seed, source.digest)
    return await services.workers.run(take_in_text, source.inline or "")


async def replay(stage: Stage, source: TrajectorySource) -> Result:
    seed = await seed_of(stage.services, source)
    return await stage.result("Completed", "Replayed", _summary(seed), seed)


async def merge_runs(stage: Stage, first: Seed, others: list[TrajectorySource]) -> Result:
    runs = [first]
    for number, source in enumerate(others, 2):
        try:
            runs.append(await seed_of(stage.services, source))
        except Rejection as rejection:
            raise Rejection(rejection.reason, f"trajectory {number}: {rejection.message}") from None
    merged = await stage.services.workers.run(merge, runs)
    output = Merge(
        seed=await stage.store.save(merged.seed),
        other_runs=[await stage.store.save(run) for run in runs[1:]],
        merged=len(merged.runs),
        conflicts=merged.conflicts,
    )
    message = f"{len(merged.runs)} of {len(runs)} runs give {_summary(merged.seed)}"
    return await stage.result("Completed", "Merged", message, output)


async def filter_size(stage: Stage, seed: Seed, checkout: Checkout | None, least: SeedFilter) -> Result:
    require_size(seed, least, checkout)
    return await stage.result("Completed", "LargeEnough", "", seed)


def require_size(seed: Seed, least: SeedFilter, checkout: Checkout | None = None) -> None:
    files = max(seed.files_at_end, checkout.files if checkout else 0)
    lines = max(seed.lines_at_end, checkout.lines if checkout else 0)
    if files < least.min_files or lines < least.min_lines:
        raise Rejection(
            "SeedTooSmall",
            f"the {'checkout has' if checkout else 'trajectory shows'} {files} files and {lines} lines, "
            f"and the seed filter asks for {least.min_files} and {least.min_lines}",
        )


def _summary(seed: Seed) -> str:
    files, lines = recovered(seed)
    return f"{lines} lines of {files} files"
