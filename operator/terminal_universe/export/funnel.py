"""How much went into each stage, how much came out, and why the rest did not."""

from collections import Counter

from terminal_universe.api.endings import Ending, Usage
from terminal_universe.api.records import DROPPED_ROWS, STAGE_RECORDS, STAGES, DroppedRows, StageRecord
from terminal_universe.store.base import Store


class Funnel:
    def __init__(self) -> None:
        self._entered: Counter[str] = Counter()
        self._dropped: dict[str, Counter[str]] = {stage: Counter() for stage in STAGES}

    def count(self, stage: str, ending: Ending | None = None) -> None:
        self._entered[stage] += 1
        if ending and not ending.succeeded:
            self._dropped[stage][f"{ending.outcome.lower()} ({ending.reason})"] += 1

    def count_rows(self, dropped: DroppedRows) -> None:
        for reason in dropped.reasons.values():
            self.count("replay", Ending(outcome="Rejected", reason=reason))

    def __str__(self) -> str:
        lines = [f"{'stage':<12}{'in':>6}{'out':>6}  dropped"]
        for stage in filter(self._entered.get, STAGES):
            entered, dropped = self._entered[stage], self._dropped[stage]
            reasons = ", ".join(f"{count} {reason}" for reason, count in sorted(dropped.items()))
            lines.append(f"{stage:<12}{entered:>6}{entered - dropped.total():>6}  {reasons}".rstrip())
        return "\n".join(lines)


async def funnel(store: Store) -> str:
    table, usage = Funnel(), Usage()
    table.count_rows(await store.find(DroppedRows, DROPPED_ROWS) or DroppedRows())
    async for record in store.scan(StageRecord, STAGE_RECORDS):
        table.count(record.stage, record.ending)
        usage += record.usage
    return f"{table}\ntokens: {usage.prompt_tokens:,} prompt, {usage.completion_tokens:,} completion"
