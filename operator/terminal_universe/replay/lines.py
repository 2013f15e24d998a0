"""The known lines of one state of a file. They are kept in blocks, so that most work is done on slices."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter

from msgspec import Struct

from terminal_universe.trajectories.events import Fidelity

_start = attrgetter("start")


class Block(Struct, frozen=True):
    """Lines that follow one another, the step that showed them, and how faithfully."""

    start: int
    texts: list[str]
    step: int
    fidelity: Fidelity

    @property
    def stop(self) -> int:
        return self.start + len(self.texts)

    def part(self, start: int, stop: int) -> "Block":
        if start <= self.start and self.start + len(self.texts) <= stop:
            return self
        start = max(start, self.start)
        return Block(start, self.texts[start - self.start : stop - self.start], self.step, self.fidelity)

    def changed(self, change: Callable[[str], str | None]) -> Iterator["Block"]:
        """A line that is changed to None is left out."""
        start, texts = self.start, list[str]()
        for text in (*map(change, self.texts), None):
            if text is not None:
                texts.append(text)
                continue
            if texts:
                yield Block(start, texts, self.step, self.fidelity)
            start, texts = start + len(texts) + 1, []

    def without(self, unwanted: Callable[[str], bool]) -> Iterator["Block"]:
        return self.changed(lambda text: None if unwanted(text) else text)


class Lines(Struct):
    blocks: list[Block] = []
    """In order. None is empty, and none overlaps another."""
    count: int = 0

    @classmethod
    def of(cls, blocks: list[Block]) -> "Lines":
        return cls(blocks, sum(len(block.texts) for block in blocks))

    @property
    def last(self) -> int:
        return self.blocks[-1].start + len(self.blocks[-1].texts) - 1 if self.blocks else 0

    def _meeting(self, start: int, stop: int) -> slice:
        low = bisect_right(self.blocks, start, key=_start)
        if low and (before := self.blocks[low - 1]).start + len(before.texts) > start:
            low -= 1
        return slice(low, bisect_left(self.blocks, stop, low, key=_start))

    def between(self, start: int, stop: int) -> list[Block]:
        if not self.blocks or stop <= start:
            return []
        blocks = self.blocks[self._meeting(start, stop)]
        if blocks:
            blocks[0] = blocks[0].part(start, stop)
        if len(blocks) > 1:
            blocks[-1] = blocks[-1].part(start, stop)
        return blocks

    def learn(self, new: Block) -> None:
        """A line that is known already gives way only to one that was seen more faithfully."""
        position, stop = new.start, new.start + len(new.texts)
        if position == stop:
            return
        if position > self.last:
            self.blocks.append(new)
            self.count += stop - position
            return
        met = self._meeting(position, stop)
        first = self.blocks[met.start]
        if first.start <= position and stop <= first.stop and first.fidelity <= new.fidelity:
            return
        blocks: list[Block] = []
        behind = []
        for old in self.blocks[met]:
            self.count -= len(old.texts)
            if old.fidelity <= new.fidelity:
                blocks += [new.part(position, old.start), old] if position < old.start else [old]
                position = old.stop
                continue
            if old.start < position:
                blocks.append(old.part(old.start, position))
            if old.stop > stop:
                behind.append(old.part(stop, old.stop))
        if position < stop:
            blocks.append(new.part(position, stop))
        self.blocks[met] = blocks = blocks + behind
        self.count += sum(len(block.texts) for block in blocks)


def texts_of(blocks: Iterable[Block]) -> list[str]:
    texts: list[str] = []
    for block in blocks:
        texts += block.texts
    return texts
