"""The runner's side of a verification. `stages.verify` is the other, and gets these messages:

sealed            nothing in the sandbox can reach the runner any more, so the restore may begin
unsafe            in place of `sealed`, if this sandbox does not allow that
running, result   for each test, once the operator has sent a byte to say that the restore has ended
end               with the run's problem, if any; the operator acknowledges it with another byte
crashed           in place of `end`, if the runner failed before it had touched the workspace
"""

import gc
import os
import sys
from pathlib import Path


def main(*, key: str, root: str, workspace: str, source: str, timeout_seconds: int, silent: bool) -> None:
    # Imports wait for their turn: OpenSSL must load after this change, and pytest while the restore runs.
    environment = _first_environment()
    os.environ.clear()
    os.environ["OPENSSL_CONF"] = os.devnull
    os.chdir("/")  # The restore may replace any other folder.

    from terminal_universe.runner.channel import Channel
    from terminal_universe.runner.seal import Unsafe, seal
    from terminal_universe.runner.watchdog import Watchdog

    channel = Channel(key)
    try:
        extensions = seal(Path(root))
    except Unsafe as error:
        channel.finish("unsafe", problem=str(error))
    watchdog = Watchdog(channel)
    channel.send("sealed")
    has_entered = False

    def enter_workspace() -> None:
        nonlocal has_entered
        gc.freeze()
        gc.enable()
        stop_waiting_for_daemons()
        if silent:
            silence_subprocesses()
        guard.install()
        channel.wait()
        has_entered = True
        watchdog.start(timeout_seconds)
        os.environ.clear()
        os.environb.update(environment)
        try:
            os.chdir(workspace)
        except OSError as error:
            channel.finish("end", problem=f"The workspace cannot be entered: {error}.")
        sys.executable = shutil.which("python3") or "/usr/bin/python3"

    try:
        import shutil

        from terminal_universe.runner.guard import Guard
        from terminal_universe.runner.pipes import stop_waiting_for_daemons
        from terminal_universe.runner.session import Session
        from terminal_universe.runner.silence import silence_subprocesses

        guard = Guard(workspace, extensions.paths.values())
        problem = Session(source, channel, watchdog, enter_workspace).run()
        problem = guard.refusal or problem
    except BaseException as error:
        problem = f"The runner stopped on {error!r:.2000}."
    channel.finish("end" if has_entered else "crashed", problem=problem)


def _first_environment() -> dict[bytes, bytes]:
    """The variables as the sandbox gave them, without what Python added at its start."""
    pairs = (entry.partition(b"=") for entry in Path("/proc/self/environ").read_bytes().split(b"\0"))
    return {name: value for name, _, value in pairs if name}
