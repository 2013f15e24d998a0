"""The tools that go together."""

from terminal_universe.agent.file_tools import edit_tool, read_tool, write_tool
from terminal_universe.agent.search_tools import glob_tool, grep_tool
from terminal_universe.agent.shell_tool import shell_tool
from terminal_universe.agent.tools import AnyTool
from terminal_universe.sandbox.protocol import Sandbox


def reading_tools(sandbox: Sandbox) -> list[AnyTool]:
    """None of these runs the model's text or writes a file."""
    return [read_tool(sandbox), glob_tool(sandbox), grep_tool(sandbox)]


def working_tools(sandbox: Sandbox) -> list[AnyTool]:
    return [shell_tool(sandbox), write_tool(sandbox), edit_tool(sandbox), *reading_tools(sandbox)]
