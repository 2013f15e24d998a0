"""Files in an object store or a Hugging Face data set, opened so that they read like local ones."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

BUFFER_BYTES = 4 * 2**20


@contextmanager
def _as_os_error() -> Iterator[None]:
    """Each client has its own family of errors. Only the first line is kept, as the rest can quote a request."""
    try:
        yield
    except Exception as error:
        raise OSError(str(error).strip().partition("\n")[0] or type(error).__name__) from error


class _Remote(io.RawIOBase):
    def __init__(self, file: Any) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with _as_os_error():
            return int(self._file.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        with _as_os_error():
            data = memoryview(self._file.read(len(buffer)))
        buffer[: len(data)] = data
        return len(data)


def find(url: str) -> tuple[list[str], Callable[[str], IO[bytes]]]:
    """The URLs of the files at or below a URL, and how to open one. Keys come from the usual variables."""
    with _as_os_error():
        names, open_file = _on_the_hub(url) if url.startswith("hf://") else _in_a_store(url)

    def opener(name: str) -> IO[bytes]:
        with _as_os_error():
            return io.BufferedReader(_Remote(open_file(name)), BUFFER_BYTES)

    return names, opener


def _on_the_hub(url: str) -> tuple[list[str], Callable[[str], Any]]:
    from huggingface_hub import HfFileSystem

    hub = HfFileSystem()
    return [f"hf://{path}" for path in hub.find(url)], hub.open


def _in_a_store(url: str) -> tuple[list[str], Callable[[str], Any]]:
    import obstore
    from obstore.store import from_url

    scheme, _, rest = url.partition("://")
    bucket, _, key = rest.partition("/")
    top = f"{scheme}://{bucket}/"
    store = from_url(top)

    def open_file(name: str) -> Any:
        return obstore.open_reader(store, name.removeprefix(top), buffer_size=BUFFER_BYTES)

    if key and not key.endswith("/"):
        with suppress(FileNotFoundError):
            store.head(key)
            return [url], open_file
    return [top + entry["path"] for batch in store.list(key or None) for entry in batch], open_file
