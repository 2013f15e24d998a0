"""The store: paths to bytes, and on top of that, blobs named by their content."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from typing import TypeVar

from pydantic import ValidationError

from terminal_universe.api.base import Document
from terminal_universe.api.validation import explain
from terminal_universe.errors import SetupError

D = TypeVar("D", bound=Document)


def digest_of(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def blob_path(digest: str) -> str:
    name = digest.removeprefix("sha256:")
    return f"blobs/{name[:2]}/{name}"


def missing_blob(digest: str) -> SetupError:
    return SetupError("BlobMissing", f"the store does not hold {digest}")


def damaged_blob(digest: str) -> SetupError:
    return SetupError("StoreDamaged", f"the store's copy of {digest} does not match its digest")


def parse(model: type[D], data: bytes, place: str) -> D:
    try:
        return model.model_validate_json(data)
    except ValidationError as error:
        message = f"{place} is not a {model.__name__} that this release can read: {explain(error)}"
        raise SetupError("UnreadableDocument", message) from error


class Store(ABC):
    """What can be done from afar as well as beside the data."""

    @abstractmethod
    async def get(self, path: str) -> bytes | None: ...

    @abstractmethod
    async def put(self, path: str, data: bytes) -> None: ...

    @abstractmethod
    async def paths(self, prefix: str) -> list[str]:
        """Every path below a folder, sorted."""

    async def put_blob(self, data: bytes) -> str:
        digest = digest_of(data)
        await self.put(blob_path(digest), data)
        return digest

    async def get_blob(self, digest: str) -> bytes:
        data = await self.get(blob_path(digest))
        if data is None:
            raise missing_blob(digest)
        if digest_of(data) != digest:
            raise damaged_blob(digest)
        return data

    async def save(self, document: Document) -> str:
        return await self.put_blob(document.model_dump_json().encode())

    async def load(self, model: type[D], digest: str) -> D:
        return parse(model, await self.get_blob(digest), digest)

    async def find(self, model: type[D], path: str) -> D | None:
        data = await self.get(path)
        return None if data is None else parse(model, data, path)

    async def scan(self, model: type[D], prefix: str) -> AsyncIterator[D]:
        for path in await self.paths(prefix):
            if document := await self.find(model, path):
                yield document
