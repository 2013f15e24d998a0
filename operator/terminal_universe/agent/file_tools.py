"""The Read, Write and Edit tools."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field

from terminal_universe.agent.tools import RESULT_CHARACTERS, Arguments, Tool, ToolError
from terminal_universe.sandbox.protocol import WORKSPACE, Sandbox

FILE_BYTES = 16 * 2**20
LINE_CHARACTERS = 2000


class Read(Arguments):
    """Show a text file. Each line comes after its number and a tab, which are not part of the file."""

    file_path: str
    offset: Annotated[int, Field(ge=0)] = 1
    """The first line to show."""
    limit: Annotated[int, Field(ge=1)] = 2000
    """How many lines to show."""


class Write(Arguments):
    """Create a file, with any missing folders, or replace all of its content."""

    file_path: str
    content: str


class Edit(Arguments):
    """Replace exact text in a file. The text must occur once, unless replace_all is set."""

    file_path: str
    old_string: Annotated[str, Field(min_length=1)]
    new_string: str
    replace_all: bool = False


def resolve(path: str) -> str:
    if "\0" in path:
        raise ToolError("a path cannot hold a NUL character")
    return posixpath.join(WORKSPACE, path)


@contextmanager
def _file(path: str) -> Iterator[str]:
    try:
        yield resolve(path)
    except OSError as error:
        raise ToolError(f"{path}: {error.strerror or error}") from None


async def read_text(sandbox: Sandbox, file_path: str, once: str, max_bytes: int = FILE_BYTES) -> str:
    with _file(file_path) as path:
        data = await sandbox.read_file(path, max_bytes=max_bytes, once=once)
    if b"\0" in data:
        raise ToolError(f"{file_path} is a binary file of {len(data)} bytes")
    return data.decode(errors="replace")


def read_tool(sandbox: Sandbox) -> Tool[Read]:
    async def run(call: Read, once: str) -> str:
        text = await read_text(sandbox, call.file_path, once)
        if not text:
            return "[The file is empty]"
        lines, first = text.removesuffix("\n").split("\n"), max(call.offset, 1)
        if first > len(lines):
            raise ToolError(f"{call.file_path} has only {len(lines)} lines")
        shown, size = [], 0
        for number, line in enumerate(lines[first - 1 : first - 1 + call.limit], first):
            cut = " [... line cut here]" if len(line) > LINE_CHARACTERS else ""
            shown.append(f"{number:6}\t{line[:LINE_CHARACTERS]}{cut}")
            size += len(shown[-1])
            if size > 2 * RESULT_CHARACTERS:
                break
        if (following := first + len(shown)) <= len(lines):
            shown.append(f"[The file has {len(lines)} lines. Go on with offset {following}.]")
        return "\n".join(shown)

    return Tool(Read, run)


def write_tool(sandbox: Sandbox) -> Tool[Write]:
    async def run(call: Write, once: str) -> str:
        with _file(call.file_path) as path:
            await sandbox.write_file(path, call.content.encode(), once=once)
        return f"Wrote {path}"

    return Tool(Write, run)


def edit_tool(sandbox: Sandbox) -> Tool[Edit]:
    async def run(call: Edit, once: str) -> str:
        old, new = call.old_string.encode(), call.new_string.encode()
        with _file(call.file_path) as path:
            data = await sandbox.read_file(path, max_bytes=FILE_BYTES, once=f"{once}-read")
            if b"\r" not in old + new and 0 < data.count(b"\r\n") == data.count(b"\n"):
                old, new = old.replace(b"\n", b"\r\n"), new.replace(b"\n", b"\r\n")  # models write LF
            count = data.count(old)
            if count == 0:
                raise ToolError(f"old_string does not occur in {path}. It must match exactly, with its whitespace.")
            if count > 1 and not call.replace_all:
                raise ToolError(f"old_string occurs {count} times in {path}. Add context, or set replace_all.")
            if len(data) + count * (len(new) - len(old)) > FILE_BYTES:
                raise ToolError(f"{path} would grow past {FILE_BYTES} bytes")
            await sandbox.write_file(path, data.replace(old, new), once=f"{once}-write")
        return f"Edited {path}" + (f" in {count} places" if count > 1 else "")

    return Tool(Edit, run)
