"""The runner's messages: one signed line of JSON each.

The key is sent before the restore and lives only in the runner's memory. So even where some other process in the
sandbox could get hold of the stream, it could not add, drop or repeat a message unnoticed.
"""

import hmac
import json
import os
import threading
from typing import Any, NoReturn


def signature(key: str, number: int, body: bytes) -> bytes:
    return hmac.digest(key.encode(), b"%d %s" % (number, body), "sha256").hex().encode()


class Channel:
    """The runner's end. It works on copies of stdin and stdout that no subprocess inherits."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._sent = 0
        self._lock = threading.RLock()
        self._input = os.dup(0)
        self._output = os.fdopen(os.dup(1), "wb")

    def send(self, kind: str, **fields: Any) -> None:
        body = json.dumps({"kind": kind, **fields}).encode()
        with self._lock:
            self._output.write(b"%s %s\n" % (signature(self._key, self._sent, body), body))
            self._output.flush()
            self._sent += 1

    def wait(self) -> None:
        """Until the operator sends its one byte. If it has gone, nobody wants a report."""
        if not os.read(self._input, 1):
            os._exit(1)

    def finish(self, kind: str, **fields: Any) -> NoReturn:
        """Send the last message and stay until it is acknowledged, since an exit can cut the stream short."""
        with self._lock:
            try:
                self.send(kind, **fields)
                self.wait()
            finally:
                os._exit(0)
