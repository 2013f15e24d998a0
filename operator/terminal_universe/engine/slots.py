"""The limit on stages at work. Work near its end goes first, so that records flow from the start."""

import asyncio
import heapq
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from terminal_universe import metrics
from terminal_universe.api.records import STAGES


class Slots:
    def __init__(self, count: int) -> None:
        self.free = count
        self._waiting: list[tuple[int, int, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()

    @asynccontextmanager
    async def hold(self, stage: str) -> AsyncIterator[None]:
        with metrics.QUEUE_DEPTH.labels(stage).track_inprogress():
            await self._acquire(stage)
        try:
            with metrics.STAGES_RUNNING.labels(stage).track_inprogress():
                yield
        finally:
            self._release()

    async def _acquire(self, stage: str) -> None:
        if self.free:
            self.free -= 1
            return
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (-list(STAGES).index(stage), next(self._arrivals), turn))
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # the slot was handed over just before
                self._release()
            raise

    def _release(self) -> None:
        while self._waiting:
            *_, turn = heapq.heappop(self._waiting)
            if not turn.done():
                turn.set_result(None)
                return
        self.free += 1
