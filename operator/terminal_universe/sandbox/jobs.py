"""One command or script: its request, and its reply checked against the lengths that the sandbox counted."""

import hashlib
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from terminal_universe.sandbox.link import Exchange, ServerEnded, call

PIPE_BYTES = 2**20
"""The most that a job can leave in a pipe."""
MARKS_BYTES = 256


@dataclass(frozen=True)
class Output:
    head: bytes
    left_out: int
    tail: bytes

    def joined(self) -> bytes:
        return self.head + (b"\n[%d bytes left out]\n" % self.left_out if self.left_out else b"") + self.tail


@dataclass(frozen=True)
class Outcome:
    exit_code: int | None
    died: bool
    seconds: float
    outputs: list[Output]


class Job:
    def __init__(
        self,
        kind: Literal["command", "script"],
        text: str,
        stdin: bytes,
        caps: list[tuple[int, int]],
        timeout_seconds: float,
        once: str | None,
        mask: Callable[[bytes], bytes],
        margin: int,
        quiet_seconds: float = 0,
    ) -> None:
        """`caps` gives the head and tail to keep of each channel. `margin` more is fetched, to mask across the cuts.

        For `quiet_seconds` the job is not expected to fill a pipe, which saves a dozen processes.
        """
        self._id = secrets.token_hex(12) if once is None else hashlib.sha256(once.encode()).hexdigest()[:24]
        self._kind = kind
        self._stdin, self._caps, self._mask, self._margin = stdin, caps, mask, margin + MARKS_BYTES
        # How long the output may wait in its pipe before processes are started to drain it.
        pause = max(0.02, quiet_seconds, min(0.2 if kind == "command" else 0.05, timeout_seconds))
        sizes = [size + self._margin for cap in caps for size in cap]
        scope, limit = "single" if once is None else "once", int(timeout_seconds * 1e6)
        self._request = call("job", kind, self._id, scope, limit, f"{pause:.3f}", len(stdin), text, *sizes)

    async def talk(self, exchange: Exchange) -> Outcome:
        await exchange.request(self._request, *([self._stdin] if self._stdin else []))
        await exchange.begin_reply()
        summary = re.fullmatch(rb"(\d{1,3}|timeout) (ended|died) (-?\d{1,18})", await exchange.field())
        if not summary:
            raise ServerEnded("the sandbox's answer makes no sense")
        outputs = [await self._output(exchange, *cap) for cap in self._caps]
        exit_code = None if summary[1] == b"timeout" else int(summary[1])
        return Outcome(exit_code, summary[2] == b"died", max(0, int(summary[3]) / 1e6), outputs)

    async def _output(self, exchange: Exchange, keep_head: int, keep_tail: int) -> Output:
        limit = keep_head + keep_tail + self._margin + PIPE_BYTES
        kind, inline, head, tail, report = [await exchange.field(limit) for _ in range(5)]
        counted = re.search(rb"^(\d{1,18}) byte", report, re.MULTILINE)
        count, gap = int(counted[1]) if counted else 0, 0
        if kind == b"filtered":
            gap = count - len(tail)
            whole = len(tail) == min(count, keep_tail + self._margin) and (
                not count or len(head) == keep_head + self._margin
            )
        else:
            whole = count == len(head)
            head = inline + (b"\0" if kind != b"rest" else b"") + head if inline or kind != b"inline" else b""
        mark = b"<%s>\0" % self._id.encode()
        if not whole or (kind != b"inline" and not counted):
            if self._kind == "script":
                raise ServerEnded("the tools that carry output out of the sandbox do not work")
            gap = 0
            if mark not in head:  # `pkill tail` is an honest command
                head, tail = head + b"\n[output may be missing: a process that carried it was killed]\n", b""
        if not gap or mark in head:
            head = tail = self._mask((head + tail).partition(mark)[0])
            total = len(head)
        else:
            head, tail = self._mask(head), self._mask(tail.partition(mark)[0])
            total = len(head) + gap + len(tail)
        if total <= keep_head + keep_tail:
            return Output(head, 0, b"")
        head, tail = head[:keep_head], tail[max(0, len(tail) - keep_tail) :]
        return Output(head, total - len(head) - len(tail), tail)
