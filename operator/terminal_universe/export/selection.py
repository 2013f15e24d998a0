"""Which rollouts go into an export."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from terminal_universe.api.records import RECORDS, Record
from terminal_universe.api.rollout import Rollout
from terminal_universe.api.synthesis_task import SynthesisTask, SynthesisTaskStatus
from terminal_universe.store.base import Store


@dataclass(frozen=True)
class Filters:
    unverified: bool = False
    min_strength: float = 0
    min_pass_rate: float = 0
    max_pass_rate: float = 1


@dataclass(frozen=True)
class Selected:
    rollout: Rollout
    pass_rate: float | None
    """Of its task, over every rollout in the store."""
    strength: float | None


async def select(store: Store, filters: Filters) -> tuple[list[Selected], Counter[str]]:
    """In a stable order, and with why other finished rollouts were left out."""
    tasks: dict[str | None, SynthesisTaskStatus] = {}
    rollouts: list[Rollout] = []
    outcomes: dict[str | None, Counter[str | None]] = defaultdict(Counter)
    for kind in (SynthesisTask, Rollout):
        async for record in store.scan(Record, f"{RECORDS}/{kind.plural}"):
            if isinstance(resource := record.resource, SynthesisTask):
                tasks[resource.status.task] = resource.status
            elif isinstance(resource, Rollout):
                outcomes[resource.status.task][resource.status.outcome] += 1
                rollouts += [resource] if resource.status.outcome in ("Passed", "Completed") else []
    selected, left_out = [], Counter[str]()
    for rollout in sorted(rollouts, key=lambda rollout: (rollout.ref, rollout.status.key)):
        task, counts = tasks.get(rollout.status.task), outcomes[rollout.status.task]
        scored = counts["Passed"] + counts["Failed"]
        strength = (task.mutants_caught or 0) / task.mutants if task and task.mutants else None
        candidate = Selected(rollout, counts["Passed"] / scored if scored else None, strength)
        if objection := _objection(candidate, task, filters):
            left_out[objection] += 1
        else:
            selected.append(candidate)
    return selected, left_out


def _objection(candidate: Selected, task: SynthesisTaskStatus | None, filters: Filters) -> str:
    if not task or (task.outcome == "Errored" and task.solvable and not task.audited):
        return "their task has not finished, so its verifier may yet prove flaky"
    if task.outcome == "Rejected":
        return f"their task was rejected ({task.reason})"
    if candidate.rollout.status.outcome == "Completed" and not filters.unverified:
        return "they have no verifier (--unverified includes them)"
    if (candidate.strength or 0) < filters.min_strength:
        return "their verifier's strength is too low, or was not measured"
    if not filters.min_pass_rate <= (candidate.pass_rate or 0) <= filters.max_pass_rate:
        return "their task's pass rate is out of range"
    return ""
