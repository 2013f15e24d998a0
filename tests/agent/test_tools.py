import contextlib
import itertools

import pytest

from terminal_universe.agent.tools import ToolError
from terminal_universe.agent.toolsets import working_tools
from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.sandbox.launchers import open_launcher
from terminal_universe.sandbox.protocol import Owner, SandboxSpec
from terminal_universe.store.folder import FolderStore


@pytest.fixture
async def use(tmp_path):
    launcher = await open_launcher(SandboxSettings(launcher="bubblewrap"), FolderStore(tmp_path))
    spec = SandboxSpec("tools", Owner("Rollout", "default", "tools", "uid"))
    tools = {tool.name: tool for tool in working_tools(await launcher.start(spec))}
    ids = itertools.count()

    async def use(name, once=None, **arguments):
        return await tools[name].run(tools[name].arguments.model_validate(arguments), once or str(next(ids)))

    yield use
    await launcher.remove(spec)
    await launcher.close()


async def test_bash_reports_output_exit_codes_and_time_outs(use):
    assert await use("Bash", command="cd /tmp; echo out; echo err >&2; (exit 3)") == "out\nerr\n[Exit code 3]"
    assert await use("Bash", command="pwd; sleep 60", timeout=300) == "/tmp\n[Stopped after 0.3 s]"
    assert await use("Bash", command="true") == "[No output]"
    flood = await use("Bash", command="seq 500000")
    assert len(flood) < 31_000
    assert flood.startswith("1\n2\n") and flood.endswith("\n500000")


async def test_read_numbers_lines_as_the_file_has_them(use):
    await use("Write", file_path="a/b.txt", content="one\n\ttwo\x0c\u2028\nthree\n")
    assert await use("Read", file_path="/app/a/b.txt", offset=2) == "     2\t\ttwo\x0c\u2028\n     3\tthree"
    assert (
        await use("Read", file_path="a/b.txt", limit=1) == "     1\tone\n[The file has 3 lines. Go on with offset 2.]"
    )


@pytest.mark.parametrize("path", ["missing", "/app", "/dev/zero", "/bin/bash", "a\0b", "x" * 5000])
async def test_what_cannot_be_read_is_an_error_for_the_model(use, path):
    with pytest.raises(ToolError):
        await use("Read", file_path=path)


async def test_edit_wants_one_match_and_keeps_every_other_byte(use):
    await use("Bash", command=r"printf 'a\r\nb\r\nb\r\n\xff' >f; chmod 750 f")
    with pytest.raises(ToolError, match="2 times"):
        await use("Edit", file_path="f", old_string="b", new_string="c")
    await use("Edit", file_path="f", old_string="a\nb", new_string="x\ny")
    assert await use("Bash", command="stat -c %a f; cat -v f") == "750\nx^M\ny^M\nb^M\nM-^?"


async def test_an_edit_that_is_repeated_after_a_crash_happens_once(use):
    await use("Write", file_path="f", content="a")
    results = [await use("Edit", once="edit", file_path="f", old_string="a", new_string="aa") for _ in range(2)]
    assert results == ["Edited /app/f"] * 2
    assert await use("Bash", command="cat f") == "aa"


async def test_glob_and_grep_find_files_by_pattern(use):
    await use("Bash", command="mkdir -p 'a b/c' .git; echo Needle | tee top.py 'a b/c/deep.py' 'a b/x.c' .git/g.py")
    assert await use("Glob", pattern="**/*.py") == "/app/a b/c/deep.py\n/app/top.py"
    assert await use("Glob", pattern=".git/*") == await use("Grep", pattern="N", path=".git") == "/app/.git/g.py"
    assert await use("Glob", pattern="*.{c,h}", path="a b") == "/app/a b/x.c"
    assert await use("Grep", pattern=r"^\w+le$", glob="*.c", output_mode="content") == "/app/a b/x.c:1:Needle"
    assert await use("Grep", pattern="needle", path="top.py", output_mode="count", **{"-i": True}) == "/app/top.py:1"
    assert await use("Grep", pattern="needle") == "[Nothing found]"
    with pytest.raises(ToolError, match="grep"):
        await use("Grep", pattern="(")


@pytest.mark.parametrize(
    "text", ["$(touch /app/hit)", "`touch /app/hit`", "; touch /app/hit", "a[$(touch /app/hit)]", "-V"]
)
async def test_the_reading_tools_never_run_their_arguments(use, text):
    await use("Write", file_path="f", content="xyz")
    for name, arguments in [
        ("Glob", {"pattern": text}),
        ("Glob", {"pattern": "*", "path": text}),
        ("Grep", {"pattern": text}),
        ("Grep", {"pattern": "xyz", "glob": text}),
        ("Grep", {"pattern": "xyz", "path": text}),
        ("Read", {"file_path": text}),
    ]:
        with contextlib.suppress(ToolError):
            assert await use(name, **arguments) == "[Nothing found]"
    assert await use("Bash", command="ls -A") == "f"
