"""How much went into each stage, how much came out, and why the rest did not."""

from collections import Counter

from terminal_universe.api.endings import Usage
from terminal_universe.api.records import STAGE_RECORDS, STAGES, StageRecord
from terminal_universe.store.base import Store


async def funnel(store: Store) -> str:
    entered: Counter[str] = Counter()
    dropped: dict[str, Counter[str]] = {stage: Counter() for stage in STAGES}
    usage = Usage()
    async for record in store.scan(StageRecord, STAGE_RECORDS):
        entered[record.stage] += 1
        usage += record.usage
        if not record.ending.succeeded:
            dropped[record.stage][f"{record.ending.outcome.lower()} ({record.ending.reason})"] += 1
    lines = [f"{'stage':<12}{'in':>6}{'out':>6}  dropped"]
    for stage in filter(entered.get, STAGES):
        reasons = ", ".join(f"{count} {reason}" for reason, count in sorted(dropped[stage].items()))
        lines.append(f"{stage:<12}{entered[stage]:>6}{entered[stage] - dropped[stage].total():>6}  {reasons}".rstrip())
    return "\n".join([*lines, f"tokens: {usage.prompt_tokens:,} prompt, {usage.completion_tokens:,} completion"])
