"""Keeps a process that was left behind from hanging a test.

`communicate` reads until every writer has closed its pipe, and a daemon that inherited the pipe never does.
"""

import contextlib
import os
import select
import subprocess
import threading
import time
import weakref
from typing import Any

_GRACE_SECONDS = 2
"""For output that a command's children still write after it has ended."""
_LARGEST_PIPE = 2**20


def stop_waiting_for_daemons() -> None:
    communicate = subprocess.Popen.communicate
    relayed: weakref.WeakSet[subprocess.Popen[Any]] = weakref.WeakSet()

    def relaying(process: subprocess.Popen[Any], input: Any = None, timeout: float | None = None) -> Any:
        if process not in relayed:
            relayed.add(process)
            for pipe in (process.stdout, process.stderr):
                if pipe and not pipe.closed:
                    _interpose(process, pipe.fileno())
        return communicate(process, input, timeout)

    subprocess.Popen.communicate = relaying  # type: ignore[method-assign,assignment]


def _interpose(process: subprocess.Popen[Any], descriptor: int) -> None:
    source = os.dup(descriptor)
    reader, writer = os.pipe()
    os.dup2(reader, descriptor, inheritable=False)
    os.close(reader)
    threading.Thread(target=_relay, args=(process, source, writer), daemon=True).start()


def _relay(process: subprocess.Popen[Any], source: int, writer: int) -> None:
    readable = select.poll()
    readable.register(source, select.POLLIN)
    deadline = None
    with contextlib.suppress(BrokenPipeError), os.fdopen(writer, "wb") as sink:
        while True:
            is_last = deadline is not None and time.monotonic() > deadline
            if readable.poll(100):
                if not (chunk := os.read(source, _LARGEST_PIPE)):
                    break
                sink.write(chunk)
                sink.flush()
            if is_last:
                break
            if deadline is None and process.poll() is not None:
                deadline = time.monotonic() + _GRACE_SECONDS
    # A daemon goes on logging, and would die of a closed pipe.
    while readable.poll() and os.read(source, _LARGEST_PIPE):
        pass
    os.close(source)
