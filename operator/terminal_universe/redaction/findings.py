"""What the rules are given, and what they report."""

from functools import cached_property
from typing import NamedTuple


class Finding(NamedTuple):
    """Where a secret stands in a passage. It never holds a line feed."""

    start: int
    end: int


class Passage:
    """Text to search, with the path of its file where that is known."""

    def __init__(self, text: str, path: str = "", *, among_keys: bool = False) -> None:
        self.text = text
        self.path = path.lower()
        self.among_keys = among_keys
        """It is pieces of a file that holds a private key, so a key's lines may stand apart from its BEGIN and END."""

    @cached_property
    def folded(self) -> str:
        """Lower case with the same offsets, which `str.lower` does not keep. Patterns search it faster than `(?i)`."""
        return self.text.encode("ascii", "replace").lower().decode()

    def line_before(self, position: int, limit: int = 80) -> str:
        """What precedes a position on its line. The limit keeps many findings on one line from costing its square."""
        return self.text[max(0, position - limit) : position].rpartition("\n")[2]
