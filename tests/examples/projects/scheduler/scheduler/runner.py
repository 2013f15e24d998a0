"""Runs jobs one after another."""

import os
import subprocess

from scheduler import history


def execute(job, folder, variables):
    """The exit status of the job's command."""
    environment = os.environ | variables
    return subprocess.run(job.command, shell=True, cwd=folder, env=environment, capture_output=True).returncode


def run_all(jobs, folder, variables):
    """Whether every job succeeded. A job is skipped unless all that it needs succeeded."""
    succeeded = set()
    for job in jobs:
        if not succeeded.issuperset(job.needs):
            print(f"{job.name}: skipped")
            history.append(folder, {"job": job.name, "status": "skipped"})
            continue
        code = execute(job, folder, variables)
        if code == 0:
            succeeded.add(job.name)
        print(f"{job.name}: ok" if code == 0 else f"{job.name}: failed (exit {code})")
        history.append(folder, {"job": job.name, "status": "ok" if code == 0 else "failed"})
    return len(succeeded) == len(jobs)
