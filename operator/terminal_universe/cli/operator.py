"""`tu operator`."""

import asyncio
import logging
from argparse import Namespace

from terminal_universe.config.settings import load_settings
from terminal_universe.controller.main import run_operator
from terminal_universe.store.folder import FolderStore


def main(arguments: Namespace) -> int:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("terminal_universe").setLevel(logging.INFO)
    asyncio.run(run_operator(load_settings(arguments.config), FolderStore(arguments.store), arguments.namespace))
    return 0
