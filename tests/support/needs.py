"""What tests need of the machine, and the cache that they share between runs."""

import fcntl
import os
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CACHE = Path(os.environ.get("TU_TEST_CACHE") or f"/var/tmp/terminal-universe-tests-{os.getuid()}")


class CommandError(subprocess.CalledProcessError):
    def __str__(self):
        return f"`{shlex.join(self.cmd)}` ended with {self.returncode}:\n{self.stdout[-4000:]}{self.stderr[-4000:]}"


def missing(reason):
    """Skips the test. Under CI it fails instead, because a green run must mean that everything ran."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{reason} (under CI nothing may be skipped)", pytrace=False)
    pytest.skip(reason)


def run(*command, **options):
    """The command's output. A failure raises CommandError, which shows what it printed."""
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    if done.returncode:
        raise CommandError(done.returncode, done.args, done.stdout, done.stderr)
    return done.stdout


def debian_program(name):
    """Makes sure of a program whose Debian package has the same name."""
    with locked("apt"):
        if not shutil.which(name):
            try:
                run(ROOT / "scripts/apt-install.sh", name)
            except CommandError as error:
                missing(error.stderr.strip())


@contextmanager
def locked(name, mode=fcntl.LOCK_EX):
    """A lock among all test processes on this machine."""
    CACHE.mkdir(mode=0o700, parents=True, exist_ok=True)
    if CACHE.stat().st_uid != os.getuid():
        missing(f"{CACHE} holds programs to run but is another user's: name a folder of your own in TU_TEST_CACHE")
    with (CACHE / f"{name}.lock").open("w") as file:
        fcntl.flock(file, mode)
        yield
