"""The first stage: a trajectory's seed, if it shows enough to build on."""

from terminal_universe.api.environment import EnvironmentSpec
from terminal_universe.api.seed import Seed
from terminal_universe.stages.intake import take_in_text
from terminal_universe.stages.stage import Result, Stage


def recovered(seed: Seed) -> tuple[int, int]:
    """How many files, and how many of their lines."""
    counts = [sum(len(span.lines) for span in file.spans) for file in seed.files.values()]
    return sum(map(bool, counts)), sum(counts)


async def replay(stage: Stage, spec: EnvironmentSpec) -> Result:
    (source,) = spec.source.trajectories
    if source.digest:
        seed = await stage.store.load(Seed, source.digest)
    else:
        seed = await stage.services.workers.run(take_in_text, source.inline or "")
    least = spec.seed_filter
    if seed.files_at_end < least.min_files or seed.lines_at_end < least.min_lines:
        message = (
            f"the trajectory shows {seed.files_at_end} files and {seed.lines_at_end} lines, "
            f"and the seed filter asks for {least.min_files} and {least.min_lines}"
        )
        return await stage.result("Rejected", "SeedTooSmall", message, seed)
    files, lines = recovered(seed)
    return await stage.result("Completed", "Replayed", f"{lines} lines of {files} files", seed)
