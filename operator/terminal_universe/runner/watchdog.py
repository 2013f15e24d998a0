"""Bounds the run's time, the runner's memory, and what is kept of everything printed."""

import contextlib
import os
import select
import threading
import time

from terminal_universe.runner.channel import Channel

_MEMORY_MIB = 1024
_OUTPUT_BYTES = 1000


class Watchdog:
    """Takes over stdin, stdout and stderr, which subprocesses inherit."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._tail = b""
        self._lock = threading.Lock()
        self._memory = os.open("/proc/self/statm", os.O_RDONLY)
        self._printed, writer = os.pipe()
        os.set_blocking(self._printed, False)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(writer, 1)
        os.dup2(writer, 2)

    def start(self, seconds: int) -> None:
        threading.Thread(target=self._watch, args=(seconds,), daemon=True).start()

    def take_output(self) -> str:
        """The end of what was printed since the last call."""
        self._drain()
        with self._lock:
            tail, self._tail = self._tail, b""
        return tail.decode(errors="replace").strip()

    def _drain(self) -> None:
        with self._lock, contextlib.suppress(BlockingIOError):
            self._tail = (self._tail + os.read(self._printed, 2**16))[-_OUTPUT_BYTES:]

    def _watch(self, seconds: int) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if select.select([self._printed], [], [], 0.1)[0]:
                self._drain()
            pages = int(os.pread(self._memory, 128, 0).split()[1])
            if pages * os.sysconf("SC_PAGE_SIZE") > _MEMORY_MIB * 2**20:
                problem = f"The tests took over {_MEMORY_MIB} MiB of memory, as they do when a program floods them."
                self._channel.finish("end", problem=problem)
        self._channel.finish("end", problem=f"The tests timed out after {seconds} s.")
