"""`tu export`."""

import asyncio
from argparse import Namespace
from pathlib import Path

from terminal_universe.errors import SetupError
from terminal_universe.export.funnel import funnel
from terminal_universe.export.messages import write_messages
from terminal_universe.export.selection import Filters, select
from terminal_universe.store.base import Store
from terminal_universe.store.folder import FolderStore

STORE_FOLDER = "store"


def main(arguments: Namespace) -> int:
    asyncio.run(_from_folder(arguments) if arguments.run else _from_cluster(arguments))
    return 0


async def _from_folder(arguments: Namespace) -> None:
    if not (folder := arguments.run / STORE_FOLDER).is_dir():
        raise SetupError("NotARun", f"{arguments.run} is not a folder that `tu run --out` wrote")
    await export(FolderStore(folder), arguments.out, _filters(arguments))


async def _from_cluster(arguments: Namespace) -> None:
    # The Kubernetes client takes a second to import.
    from terminal_universe.cli.cluster import operator_store
    from terminal_universe.kube.client import Kube

    async with await Kube.connect() as kube, operator_store(kube, arguments.namespace or kube.namespace) as store:
        await export(store, arguments.out, _filters(arguments))


def _filters(arguments: Namespace) -> Filters:
    return Filters(arguments.unverified, arguments.min_strength, arguments.min_pass_rate, arguments.max_pass_rate)


async def export(store: Store, folder: Path, filters: Filters) -> None:
    path = folder / "sft.jsonl"
    selected, left_out = await select(store, filters)
    count = await write_messages(store, selected, path)
    print(await funnel(store))
    for objection, rollouts in left_out.items():
        print(f"{rollouts} rollouts were left out: {objection}")
    print(f"{path}: {count} records from {len(selected)} rollouts")
