"""The Bash tool."""

from typing import Annotated

from pydantic import Field

from terminal_universe.agent.tools import Arguments, Tool, ToolError, shorten
from terminal_universe.sandbox.protocol import Sandbox


class Bash(Arguments):
    """Run a command in bash. The folder and the variables carry over between calls. There is no terminal and stdin is
    empty, so avoid interactive programs. Start a server with `&` and send its output to a file. Of more than
    30,000 characters of output, the middle is cut."""

    command: str
    timeout: Annotated[int, Field(ge=1, le=600_000)] = 120_000
    """In milliseconds."""
    description: str | None = None
    """A few words on what the command is for."""


def shell_tool(sandbox: Sandbox) -> Tool[Bash]:
    async def run(call: Bash, once: str) -> str:
        if "\0" in call.command:
            raise ToolError("a command cannot hold a NUL character")
        result = await sandbox.run(call.command, timeout_seconds=call.timeout / 1000, once=once)
        lines = [shorten(result.output.decode(errors="replace")).removesuffix("\n")]
        if result.exit_code is None:
            lines.append(f"[Stopped after {call.timeout / 1000:g} s]")
        elif result.exit_code:
            lines.append(f"[Exit code {result.exit_code}]")
        if result.shell_restarted:
            lines.append("[The shell ended. The next command gets a new one.]")
        return "\n".join(filter(None, lines)) or "[No output]"

    return Tool(Bash, run)
