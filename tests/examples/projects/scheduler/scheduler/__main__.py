import argparse
import sys
from pathlib import Path

from scheduler import ConfigError, config, history, order, runner


def main():
    parser = argparse.ArgumentParser(prog="scheduler")
    parser.add_argument("--config", type=Path, default=Path("jobs.ini"))
    parser.add_argument("command", choices=["plan", "run", "history"])
    options = parser.parse_args()
    folder = options.config.resolve().parent

    if options.command == "history":
        for record in history.read(folder):
            print(record["job"], record["status"])
        return 0
    try:
        jobs = order.by_dependency(config.load_jobs(options.config))
    except ConfigError as error:
        print(f"scheduler: {error}", file=sys.stderr)
        return 2
    if options.command == "plan":
        for job in jobs:
            print(job.name)
        return 0
    return 0 if runner.run_all(jobs, folder, config.load_variables(folder)) else 1


sys.exit(main())
