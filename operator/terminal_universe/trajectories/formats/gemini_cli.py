"""Gemini CLI's chats: one object, or a log of messages and updates to them."""

import hashlib
import re
from pathlib import PurePosixPath

from terminal_universe.trajectories.transcript import Json, Origin, Transcript, as_object, dig, objects, string, text_of

ABSOLUTE_PATH = re.compile(r"(?<![\w.])/[\w./@+-]{1,500}")
WORKSPACE = re.compile(r"(?:Workspace Directories:\*\*\s+- |currently working in the directory: )(/.*)")


def read(document: object) -> Transcript | None:
    records = objects([document] if isinstance(document, dict) else document)
    if not records or "projectHash" not in records[0]:
        return None
    origin = Origin(started_at=string(records[0].get("startTime")), session_id=string(records[0].get("sessionId")))
    transcript = Transcript("gemini-cli", origin=origin, interactive=True)
    messages: dict[str, Json] = {}
    withdrawn: set[str] = set()
    for record in records:
        if "$rewindTo" in record:
            keys = list(messages)
            if (target := str(record["$rewindTo"])) in messages:
                withdrawn.update(keys[keys.index(target) :])
                messages[f"rewind {len(messages)}"] = {"type": "rewind"}
        elif "type" in record:
            messages[str(record.get("id", len(messages)))] = record
        for message in objects(record.get("messages") or dig(record, "$set", "messages")):
            messages.setdefault(str(message.get("id", len(messages))), message)
    for key, message in messages.items():
        if message.get("type") == "rewind":
            transcript.call(None, "rewind", {})
        elif message.get("type") == "user" and key not in withdrawn and (text := text_of(message.get("content"))):
            transcript.prompts.append(text)
            if transcript.cwd is None and (workspace := WORKSPACE.search(text)):
                transcript.cwd = workspace[1].strip()
        for call in objects(message.get("toolCalls")):  # Withdrawn or not, they ran.
            _add_call(transcript, call)
    transcript.cwd = transcript.cwd or _project_folder(transcript, str(records[0]["projectHash"]))
    return transcript


def _project_folder(transcript: Transcript, digest: str) -> str | None:
    """The project's folder is recorded only as its SHA-256, but results give full paths."""
    for call in transcript.calls:
        named = str(call.arguments.get("file_path"))
        for path in ABSOLUTE_PATH.findall(f"{named} {(call.result or '')[:500]}"):
            if path.rstrip(".").endswith(f"/{named}"):
                return str(path.rstrip(".").removesuffix(f"/{named}"))
            for folder in map(str, (PurePosixPath(path), *PurePosixPath(path).parents)):
                if hashlib.sha256(folder.encode()).hexdigest() == digest:
                    return folder
    return None


def _add_call(transcript: Transcript, record: Json) -> None:
    call = transcript.call(None, record.get("name"), record.get("args"))
    for part in objects(record.get("result")):
        response = as_object(dig(part, "functionResponse", "response"))
        call.result = text_of(response.get("output") or response.get("error"))
        call.failed = record.get("status") != "success" or "error" in response
        call.details = as_object(record.get("resultDisplay"))
        return
