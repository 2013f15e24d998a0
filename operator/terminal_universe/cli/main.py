"""The command line. Each command's module is imported only when it runs, so that `tu` starts quickly."""

import argparse
import importlib
import sys
from pathlib import Path

from terminal_universe.errors import UniverseError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tu", description="From agent trajectories to verified training data.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    replay = commands.add_parser("replay", help="recover initial workspaces, with no model and no sandbox")
    replay.add_argument("paths", nargs="+", metavar="PATH", help="trajectories, or folders of them")
    replay.add_argument("--json", action="store_true", help="print one line of JSON for each trajectory")
    replay.add_argument("--out", type=Path, metavar="DIR", help="write the recovered files here")
    return parser


def main() -> int:
    arguments = build_parser().parse_args()
    try:
        status: int = importlib.import_module(f"terminal_universe.cli.{arguments.command}").main(arguments)
    except UniverseError as error:
        print(f"tu: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status
