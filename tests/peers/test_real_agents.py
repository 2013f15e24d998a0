"""The real Claude Code and Codex, scripted on a known project: their sessions must replay to that project."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from terminal_universe.replay.render import render
from terminal_universe.replay.seed import seed_from_row
from terminal_universe.trajectories.sources import read_rows
from tests.peers.scripted import endpoint
from tests.support import needs

PACKAGES = ("@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.4")
REQUEST = "Make the totals add up."
FILES = {
    "totals.py": 'def total(prices):\n    """Größe: 数."""\n\n    return sum(prices) + 1  \n',
    "Makefile": "check:\n\tpython3 totals.py\n\n",
    "windows.ini": "[shop]\r\nname = corner\r\nopen = 9\r\n",
    "unended.txt": "\n  first\nlast",
    "empty.py": "",
    "wide.txt": "short\n" + "wide " * 700 + "\nend\n",
    "src/long.py": "".join(f"value_{number} = {number}\n" for number in range(1, 3001)),
    "src/later.py": "".join(f"later_{number} = {number}\n" for number in range(1, 41)),
    "src/found.py": "import os\n\n\ndef needle():\n\treturn os.sep\n",
}


@pytest.fixture(scope="module")
def modules():
    if not shutil.which("npm"):
        needs.missing("npm is not installed")
    with needs.locked("agents"):
        folder = needs.CACHE / "agents"
        needs.run("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix", folder, *PACKAGES)
    return folder / "node_modules"


@pytest.fixture
def home():
    # Codex does not set up its helpers in a home under the system's temporary folder.
    with tempfile.TemporaryDirectory(dir=needs.CACHE) as folder:
        for name, text in FILES.items():
            (path := Path(folder, "shop", name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        yield Path(folder)


def run_agent(home, command, **variables):
    environment = {
        "HOME": str(home),
        "PATH": os.environ["PATH"],
        "SHELL": "/bin/bash",
        "LC_ALL": "C.UTF-8",
        **variables,
    }
    return needs.run("node", *command, cwd=home / "shop", env=environment, stdin=subprocess.DEVNULL, timeout=180)


def run_claude_code(modules, home, calls, *arguments):
    program = modules / "@anthropic-ai/claude-code/cli-wrapper.cjs"
    with endpoint(calls) as url:
        run_agent(
            home,
            [program, *arguments, "--allowedTools", "Read,Edit,Write,Bash,Grep,Glob,Agent"],
            ANTHROPIC_BASE_URL=url,
            ANTHROPIC_API_KEY="scripted",
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            DISABLE_TELEMETRY="1",
            DISABLE_AUTOUPDATER="1",
        )


def only_seed(folder):
    (row,) = read_rows(str(folder))
    return seed_from_row(row)


def assert_true_to_the_project(seed, home, *, exact, shown):
    assert (seed.root, seed.requests[0]) == (str(home / "shop"), REQUEST)
    assert set(seed.files) <= set(FILES)
    for name, file in seed.files.items():
        truth = FILES[name].replace("\r", "").split("\n")
        for span in file.spans:
            lines = [line.removesuffix("\r") for line in span.lines]
            starts = [span.start - 1] if span.start else range(len(truth))
            assert any(truth[at : at + len(lines)] == lines for at in starts), (name, span)
    assert {name: render(seed.files[name]) for name in exact} == {name: FILES[name] for name in exact}
    assert all(seed.files[name].complete for name in exact)
    counts = {name: sum(len(span.lines) for span in seed.files[name].spans) for name in shown}
    assert {name: min(counts[name], least) for name, least in shown.items()} == shown
    for name, change in seed.changes.items():
        if change.final_text is not None:
            assert change.final_text == (home / "shop" / name).read_bytes().decode(), name


def test_a_claude_code_session_replays_exactly(modules, home):
    def at(name):
        return str(home / "shop" / name)

    calls = [
        *(("Read", {"file_path": at(name)}) for name in ("totals.py", "Makefile", "windows.ini", "unended.txt")),
        *(("Read", {"file_path": at(name)}) for name in ("empty.py", "wide.txt", "absent.py")),
        ("Read", {"file_path": at("src/long.py"), "offset": 100, "limit": 20}),
        ("Read", {"file_path": at("src/long.py"), "offset": 0, "limit": 5}),
        ("Edit", {"file_path": at("totals.py"), "old_string": " + 1", "new_string": ""}),
        ("Edit", {"file_path": at("totals.py"), "old_string": "not there", "new_string": "x"}),
        ("Write", {"file_path": at("test_totals.py"), "content": "import totals\n"}),
        ("Bash", {"command": "cd src && sed -i '2i added = True' later.py"}),
        ("Bash", {"command": "cat -n later.py"}),
        ("Bash", {"command": "cat ../windows.ini; echo ---; ls -l .."}),
        ("Bash", {"command": "cat long.py"}),
        ("Bash", {"command": "cat absent.py"}),
        ("Grep", {"pattern": "needle", "path": at("src"), "output_mode": "content", "-C": 1}),
        ("Glob", {"pattern": "**/*.py", "path": at("")}),
        ("Read", {"file_path": at("test_totals.py")}),
    ]
    run_claude_code(modules, home, calls, "-p", REQUEST)
    seed = only_seed(home / ".claude/projects")
    exact = ("totals.py", "Makefile", "windows.ini", "unended.txt", "empty.py")
    shown = {"src/later.py": 40, "src/long.py": 25, "wide.txt": 2, "src/found.py": 3}
    assert_true_to_the_project(seed, home, exact=exact, shown=shown)
    assert seed.changes["test_totals.py"].created


def test_a_compacted_claude_code_session_with_a_subagent_keeps_its_start(modules, home):
    later = str(home / "shop/src/later.py")
    calls = [
        ("Bash", {"command": "head -n 3 src/later.py"}),
        (
            "Agent",
            {
                "description": "Mend",
                "prompt": "Mend it.",
                "subagent_type": "general-purpose",
                "run_in_background": False,
            },
        ),
        ("Bash", {"command": "sed -i '10,12d' src/later.py"}),
    ]
    run_claude_code(modules, home, calls, "-p", REQUEST)
    run_claude_code(modules, home, [], "--continue", "-p", "/compact")
    run_claude_code(modules, home, [("Read", {"file_path": later})], "--continue", "-p", "Now look again.")
    (row,) = read_rows(str(home / ".claude/projects"))
    assert len(row.texts) == 2
    assert b"isCompactSummary" in row.texts[0]
    seed = seed_from_row(row)
    assert seed.requests == [REQUEST, "Now look again."]
    assert_true_to_the_project(seed, home, exact=(), shown={"src/later.py": 37})


def test_a_codex_session_replays_exactly(modules, home):
    patch = (
        "*** Begin Patch\n*** Update File: src/later.py\n@@\n later_4 = 4\n-later_5 = 5\n+later_5 = 50\n+more = 1\n"
        " later_6 = 6\n*** Add File: test_totals.py\n+import totals\n*** End Patch"
    )
    commands = [
        *(f"cat {name}" for name in ("totals.py", "Makefile", "windows.ini", "unended.txt", "empty.py", "absent.py")),
        "sed -n '1,200p' wide.txt",
        "sed -n '1,10p' src/later.py",
        f"apply_patch <<'EOF'\n{patch}\nEOF",
        "nl -ba src/later.py | sed -n '1,200p'",
        "cat src/long.py",
        "cat test_totals.py",
    ]
    calls = [("exec_command", {"cmd": command}) for command in commands]
    calls.append(("exec_command", {"cmd": "cat found.py", "workdir": str(home / "shop/src")}))
    with endpoint(calls) as url:
        settings = [
            "model_provider=scripted",
            f'model_providers.scripted={{name="scripted",base_url="{url}/v1",wire_api="responses"}}',
            "analytics.enabled=false",
            "feedback.enabled=false",
            "check_for_update_on_startup=false",
            "features.plugins=false",
            "features.apps=false",
        ]
        options = [word for setting in settings for word in ("-c", setting)]
        options += ["--model", "scripted", "--skip-git-repo-check", "--sandbox", "workspace-write"]
        run_agent(home, [modules / "@openai/codex/bin/codex.js", "exec", *options, REQUEST])
    seed = only_seed(home / ".codex/sessions")
    exact = [name for name in FILES if name != "src/long.py"]
    assert_true_to_the_project(seed, home, exact=exact, shown={"src/long.py": 500})
    assert [(edit.start, len(edit.new)) for edit in seed.changes["src/later.py"].edits] == [(4, 4)]
