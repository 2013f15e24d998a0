"""Puts jobs in an order in which they can run."""

from scheduler import ConfigError


def by_dependency(jobs):
    """Each job after those it needs. Among the jobs that are ready, the first in the file goes first."""
    names = {job.name for job in jobs}
    for job in jobs:
        for need in job.needs:
            if need not in names:
                raise ConfigError(f"{job.name}: needs unknown job {need}")
    done = {}
    while len(done) < len(jobs):
        waiting = [job for job in jobs if job.name not in done]
        ready = [job for job in waiting if all(need in done for need in job.needs)]
        if not ready:
            raise ConfigError("dependency cycle among " + ", ".join(job.name for job in waiting))
        done[ready[0].name] = ready[0]
    return list(done.values())
