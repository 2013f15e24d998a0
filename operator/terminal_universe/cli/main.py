"""The command line. Each command's module is imported only when it runs, so that `tu` starts quickly."""

import argparse
import contextlib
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

    run = commands.add_parser("run", help="the whole chain on this machine; run it again to resume")
    _add_inputs(run)
    run.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the store and sft.jsonl go")
    run.add_argument("--concurrency", type=_positive, metavar="N", help="stages at work at once (default: 8)")
    run.add_argument("--sandbox", choices=["docker", "podman", "bubblewrap"], help="default: the first that works")
    recordings = run.add_mutually_exclusive_group()
    recordings.add_argument("--record", type=Path, metavar="DIR", help="also keep the models' replies here")
    recordings.add_argument("--playback", type=Path, metavar="DIR", help="take replies from here, and call no model")

    submit = commands.add_parser("submit", help="the whole chain on the cluster")
    _add_inputs(submit)
    submit.add_argument("-n", "--namespace", help="default: the kubeconfig's")
    submit.add_argument("--no-wait", dest="wait", action="store_false", help="do not follow the progress")

    export = commands.add_parser("export", help="write training data from a run's folder or from the cluster")
    origin = export.add_mutually_exclusive_group()
    origin.add_argument("run", nargs="?", type=Path, metavar="RUN", help="the --out of a `tu run`")
    origin.add_argument("--cluster", action="store_true", help="read the operator's store (the default with no RUN)")
    export.add_argument("-n", "--namespace", help="the operator's (default: the kubeconfig's, or the only one)")
    export.add_argument("--format", choices=["messages"], default="messages")
    export.add_argument("--out", type=Path, required=True, metavar="DIR", help="where sft.jsonl goes")
    export.add_argument("--unverified", action="store_true", help="include rollouts of tasks that have no verifier")
    export.add_argument("--min-strength", type=_share, default=0, metavar="SHARE", help="of mutants caught, 0 to 1")
    export.add_argument("--min-pass-rate", type=_share, default=0, metavar="SHARE", help="of a rollout's task, 0 to 1")
    export.add_argument("--max-pass-rate", type=_share, default=1, metavar="SHARE", help="below 1 drops all-pass tasks")

    operator = commands.add_parser("operator", help="run the operator, as the Helm chart does")
    operator.add_argument("--config", type=Path, metavar="FILE", help="settings, as YAML")
    operator.add_argument("--store", type=Path, required=True, metavar="DIR")
    operator.add_argument("--namespace", action="append", required=True, help="to watch; may be repeated")
    return parser


def _add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="trajectories, manifests, or folders of them")
    parser.add_argument("--config", type=Path, metavar="FILE", help="settings, as YAML")
    repository = "use this git repository for trajectories recorded in DIR; may be repeated"
    parser.add_argument("--repository", action="append", metavar="DIR=URL_OR_PATH[#COMMIT]", help=repository)
    options = parser.add_argument_group("for trajectories (a manifest says these things itself)")
    modes = ["Intent", "SingleWorkspace", "CrossWorkspace", "MultiRound", "Recovered"]
    default = "the first two, and Recovered where the agent wrote tests"
    options.add_argument("--mode", action="append", choices=modes, help=f"may be repeated (default: {default})")
    options.add_argument("--attempts", type=int, default=1, metavar="N", help="rollouts by each teacher (default: 1)")
    options.add_argument("--image", help="the base image")
    options.add_argument("--setup", type=Path, metavar="FILE", help="a bash script that installs the dependencies")
    options.add_argument("--no-completion", dest="completion", action="store_false", help="leave gaps unfilled")
    options.add_argument("--no-verifier", dest="verifier", action="store_false", help="leave Intent tasks unverified")
    benchmarks = "keep rows from Terminal-Bench and from SWE-bench Verified's repositories"
    options.add_argument("--keep-benchmarks", action="store_true", help=benchmarks)
    options.add_argument("--min-files", type=int, default=5, metavar="N", help="the seed filter's files (default: 5)")
    options.add_argument("--min-lines", type=int, default=100, metavar="N", help="and its lines (default: 100)")


def _share(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= (share := float(text)) <= 1:
            return share
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1")


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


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
