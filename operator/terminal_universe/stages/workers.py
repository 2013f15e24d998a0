"""Work that holds the CPU, or might exhaust memory, runs in other processes."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar, TypeVarTuple

from terminal_universe.errors import Rejection

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

MOST_PROCESSES = 8


class Workers:
    """Each process has a pool to itself, so that an input that kills it takes no other input along."""

    def __init__(self) -> None:
        self.size = min(os.cpu_count() or 1, MOST_PROCESSES)
        self._slots = asyncio.Semaphore(self.size)
        self._idle: list[ProcessPoolExecutor] = []

    async def run(self, function: Callable[[*Ts], T], *arguments: *Ts) -> T:
        async with self._slots:
            worker = self._idle.pop() if self._idle else _new_worker()
            try:
                return await asyncio.get_running_loop().run_in_executor(worker, function, *arguments)
            except (BrokenProcessPool, MemoryError) as error:
                worker = _new_worker()
                raise Rejection("TooLarge", "reading it ended the process, most likely for lack of memory") from error
            finally:
                self._idle.append(worker)

    def close(self) -> None:
        for worker in self._idle:
            worker.shutdown(cancel_futures=True)


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=_follow_parent)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it does."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
