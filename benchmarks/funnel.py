"""The seed rules' funnel for each format of a corpus: python benchmarks/funnel.py FOLDER [--keep-benchmarks]

Each subfolder of FOLDER is one format. Where a case has a source.json that names its `file`, only that file is read.
"""

import argparse
import asyncio
import contextlib
import io
import json
import tempfile
from collections import Counter
from pathlib import Path

from terminal_universe.api.environment import SeedFilter
from terminal_universe.api.seed import Seed
from terminal_universe.cli.corpus import Intake, rows_at
from terminal_universe.cli.progress import Progress
from terminal_universe.errors import Rejection
from terminal_universe.seeds.merging import merge
from terminal_universe.stages.seed import require_size
from terminal_universe.stages.workers import Workers
from terminal_universe.store.folder import FolderStore
from terminal_universe.trajectories.sources import MAX_BYTES


def locations(folder):
    sources = sorted(folder.rglob("source.json"))
    return [str(source.with_name(json.loads(source.read_bytes())["file"])) for source in sources] or [str(folder)]


async def count(folder, store, workers, keep_benchmarks):
    intake, counts = Intake(store, workers, Progress(), keep_benchmarks), Counter()
    async for _, _, digests in intake.chosen(rows_at(locations(folder), MAX_BYTES)):
        seed = merge([await store.load(Seed, digest) for digest in digests]).seed
        try:
            require_size(seed, SeedFilter())
            counts["kept"] += 1
        except Rejection as rejection:
            counts[rejection.reason] += 1
    return counts + Counter(intake.dropped.reasons.values())


async def main(arguments):
    formats = sorted(path for path in arguments.folder.iterdir() if path.is_dir())
    workers, table = Workers(), {}
    with tempfile.TemporaryDirectory() as place, contextlib.redirect_stderr(io.StringIO()), contextlib.closing(workers):
        for name, folder in [*((path.name, path) for path in formats), ("All, as one corpus", arguments.folder)]:
            table[name] = await count(folder, FolderStore(Path(place)), workers, arguments.keep_benchmarks)
    columns = [*sorted({reason for counts in table.values() for reason in counts} - {"kept"}), "kept"]
    print(f"| Format | Rows | {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) + 1)}")
    for name, counts in table.items():
        print(f"| {name} | {counts.total()} | {' | '.join(str(counts[column]) for column in columns)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--keep-benchmarks", action="store_true")
    asyncio.run(main(parser.parse_args()))
