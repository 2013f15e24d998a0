"""Writes records, and keeps the metrics that count them in step, across restarts too."""

from collections import Counter
from typing import Any

from terminal_universe import metrics
from terminal_universe.api.environment import Environment
from terminal_universe.api.records import RECORDS, STAGE_RECORDS, Record, StageRecord, record_path, stage_path
from terminal_universe.api.resource import AnyResource
from terminal_universe.api.rollout import Rollout
from terminal_universe.redaction.text import redact
from terminal_universe.store.base import Store

FREE_TEXT = ("instruction", "setup", "source", "solution")


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._rollouts: Counter[tuple[str, str, str]] = Counter()

    async def recount(self) -> None:
        async for stage in self._store.scan(StageRecord, STAGE_RECORDS):
            self._count_stage(stage)
        async for record in self._store.scan(Record, f"{RECORDS}/{Rollout.plural}"):
            self._count(record.resource)

    async def find_stage(self, key: str, label: str) -> StageRecord | None:
        return await self._store.find(StageRecord, stage_path(key, label))

    async def write_stage(self, key: str, label: str, record: StageRecord) -> None:
        await self._store.put(stage_path(key, label), record.model_dump_json().encode())
        self._count_stage(record)
        metrics.STAGE_SECONDS.labels(record.stage).observe(record.seconds)

    async def find(self, resource: AnyResource) -> AnyResource | None:
        record = await self._store.find(Record, record_path(resource.plural, resource.status.key))
        return record.resource if record else None

    async def write(self, resource: AnyResource) -> None:
        earlier = await self.find(resource)
        known = earlier is not None and earlier.status.outcome != "Errored"
        if known and resource.status.outcome == "Errored":
            return  # an error never replaces a result
        record = Record.model_validate({"resource": _for_keeping(resource)})
        await self._store.put(record_path(resource.plural, resource.status.key), record.model_dump_json().encode())
        if not known:
            self._count(resource)

    def _count_stage(self, record: StageRecord) -> None:
        metrics.STAGE_OUTCOMES.labels(record.stage, record.ending.outcome, record.ending.reason).inc()

    def _count(self, resource: AnyResource) -> None:
        if not isinstance(resource, Rollout) or not (resource.status.mode and resource.status.model):
            return
        labels, outcome = (resource.status.mode, resource.status.model), str(resource.status.outcome)
        metrics.ROLLOUTS.labels(*labels, outcome).inc()
        self._rollouts[*labels, outcome] += 1
        passed, failed = self._rollouts[*labels, "Passed"], self._rollouts[*labels, "Failed"]
        if passed + failed:
            metrics.PASS_RATE.labels(*labels).set(passed / (passed + failed))


def _for_keeping(resource: AnyResource) -> Any:
    """Without secrets, and without what differs between two runs of the same work."""
    resource = resource.model_copy(deep=True)
    resource.status.conditions, resource.status.observed_generation = [], None
    if isinstance(resource, Environment):
        for source in resource.spec.source.trajectories:
            source.inline = source.inline and "[not kept: see status.seed]"
    manifest = resource.manifest()
    metadata = resource.metadata.model_dump(include={"name", "namespace", "labels"})
    return manifest | {"metadata": metadata, "spec": _redacted(manifest["spec"])}


def _redacted(value: Any, field: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return "[not kept: it holds a secret]" if field in FREE_TEXT and redact(value) != value else value
