"""SFT records in OpenAI's chat shape, as JSON Lines."""

import hashlib
import json
from collections.abc import AsyncIterator
from pathlib import Path

from terminal_universe.api.documents import Json, Segment, Task, Transcript
from terminal_universe.errors import SetupError
from terminal_universe.export.selection import Selected
from terminal_universe.store.base import Store

FORMAT_VERSION = 1


async def write_messages(store: Store, selected: list[Selected], path: Path) -> int:
    """Returns the number of records. The file appears only when it is whole."""
    count, partial = 0, path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("w", encoding="utf-8") as file:
            for each in selected:
                async for record in _records(store, each):
                    file.write(json.dumps(record) + "\n")
                    count += 1
        partial.replace(path)
    except OSError as error:
        raise SetupError("CannotWrite", f"cannot write {path}: {error.strerror}") from error
    return count


async def _records(store: Store, selected: Selected) -> AsyncIterator[Json]:
    rollout, status = selected.rollout, selected.rollout.status
    rounds = status.rounds or []
    task = await store.load(Task, status.verified_task or "")
    transcript = await store.load(Transcript, status.transcript or "")
    for number, segment in enumerate(transcript.segments, 1):
        yield {
            "version": FORMAT_VERSION,
            "id": f"{status.key}-{number}",
            "messages": _messages(segment),
            "tools": transcript.tools,
            "verified": status.outcome == "Passed",
            "provenance": {
                "namespace": rollout.metadata.namespace,
                "environment": task.workspace.environment,
                "task": task.name,
                "rollout": rollout.metadata.name,
                "segment": number,
                "segments": len(transcript.segments),
                "mode": task.mode,
                "reference": task.workspace.reference and task.workspace.reference.environment,
                "rounds": [
                    each.model_dump(include={"style", "outcome"}) for each in rounds[: len(transcript.requests)]
                ],
                "task_pass_rate": selected.pass_rate,
                "verifier_strength": selected.strength,
                "model": transcript.model,
                "scaffold": rollout.spec.scaffold,
                "sampling": transcript.sampling,
                "system_prompt_sha256": hashlib.sha256(segment.messages[0]["content"].encode()).hexdigest(),
                "image": task.workspace.image,
                "commit": task.workspace.checkout and task.workspace.checkout.commit,
                "completed_by": task.workspace.completed_by,
                "verifier_author": task.verifier_author,
                "verifier_origin": task.verifier_origin,
                "seed": task.workspace.seed,
                "verifier": task.verifier,
                "snapshot": status.snapshot,
                "report": status.report,
            },
        }


def _messages(segment: Segment) -> list[Json]:
    messages = [
        {"reasoning_content" if key == "reasoning" else key: value for key, value in message.items()}
        for message in segment.messages
    ]
    for place in segment.malformed:
        messages[place]["weight"] = 0
    while messages[-1]["role"] != "assistant" and len(messages) > 2:  # results that the model never read
        messages.pop()
    return messages
