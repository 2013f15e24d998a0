"""`tu export`."""

import asyncio
from argparse import Namespace
from pathlib import Path

from terminal_universe.errors import SetupError
from terminal_universe.export.funnel import funnel
from terminal_universe.export.messages import write_messages
from terminal_universe.store.base import Store
from terminal_universe.store.folder import FolderStore

STORE_FOLDER = "store"


def main(arguments: Namespace) -> int:
    asyncio.run(_from_folder(arguments) if arguments.run else _from_cluster(arguments))
    return 0


async def _from_folder(arguments: Namespace) -> None:
    if not (folder := arguments.run / STORE_FOLDER).is_dir():
        raise SetupError("NotARun", f"{arguments.run} is not a folder that `tu run --out` wrote")
    await export(FolderStore(folder), arguments.out, unverified=arguments.unverified)


async def _from_cluster(arguments: Namespace) -> None:
    # The Kubernetes client takes a second to import.
    from terminal_universe.cli.cluster import operator_store
    from terminal_universe.kube.client import Kube

    async with await Kube.connect() as kube, operator_store(kube, arguments.namespace or kube.namespace) as store:
        await export(store, arguments.out, unverified=arguments.unverified)


async def export(store: Store, folder: Path, *, unverified: bool) -> None:
    path = folder / "sft.jsonl"
    written = await write_messages(store, path, unverified=unverified)
    print(await funnel(store))
    print(f"{path}: {written.records} records from {written.rollouts} rollouts")
    if written.unverified_left_out:
        print(f"{written.unverified_left_out} rollouts had no verifier: `tu export --unverified` includes them")
