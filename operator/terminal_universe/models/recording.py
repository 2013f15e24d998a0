"""Replies kept in a folder, one file for each conversation, so that a run can be repeated with no endpoint."""

import hashlib
import json
from pathlib import Path

from terminal_universe.api.base import Document
from terminal_universe.api.documents import Json
from terminal_universe.config.models import Sampling
from terminal_universe.errors import SetupError
from terminal_universe.models.protocol import Model, Reply, Request
from terminal_universe.store.base import parse


class Recording(Document):
    label: str
    replies: dict[str, Reply] = {}
    """By `position`."""


def position(messages: list[Json], tools: list[Json]) -> str:
    """Names a turn by its prompts and its number. Tool results are left out, since they differ between sandboxes."""
    opening = hashlib.sha256(json.dumps([messages[:2], tools], sort_keys=True).encode()).hexdigest()[:12]
    return f"{opening}/{sum(message['role'] == 'assistant' for message in messages) + 1}"


def _read(folder: Path, conversation: str) -> tuple[Path, Recording | None]:
    path = folder / f"{conversation}.json"
    return path, parse(Recording, path.read_bytes(), str(path)) if path.exists() else None


class Playback:
    name = "recording"
    sampling = Sampling()

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise SetupError("NotRecorded", f"{folder} is not a folder of recordings")
        self._folder = folder

    async def reply(self, request: Request) -> Reply:
        path, recording = _read(self._folder, request.conversation)
        turn = position(request.messages, request.tools)
        if not recording or turn not in recording.replies:
            raise SetupError("NotRecorded", f"{path} has no reply to {turn}: it was made for other inputs or prompts")
        return recording.replies[turn]


class Recorder:
    def __init__(self, model: Model, folder: Path) -> None:
        self.name = model.name
        self.sampling = model.sampling
        self._model = model
        self._folder = folder

    async def reply(self, request: Request) -> Reply:
        reply = await self._model.reply(request)
        path, recording = _read(self._folder, request.conversation)
        recording = recording or Recording(label=f"model-written: replies of {self.name}")
        recording.replies[position(request.messages, request.tools)] = reply
        self._folder.mkdir(parents=True, exist_ok=True)
        path.write_text(recording.model_dump_json(indent=1, exclude_defaults=False) + "\n", encoding="utf-8")
        return reply
