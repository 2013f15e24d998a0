"""Random commands run in real bash on random files. Whatever replay says of those files must be true.

TU_TEST_SEEDS sets how many projects are tried.
"""

import os
import shutil
import subprocess
import time
from pathlib import Path
from random import Random

from terminal_universe.replay.render import render
from tests.replay import transcripts
from tests.replay.random_work import Commands, project
from tests.support import needs

SEEDS = int(os.environ.get("TU_TEST_SEEDS", "60"))
STEPS = 16
ENVIRONMENT = {
    "PATH": os.defpath,
    "LC_ALL": "C.UTF-8",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_PAGER": "cat",
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"), "test"),
}


def bash(command, root):
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=root,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return done.stdout.decode(errors="replace"), done.returncode


def lay_out(random, folder, *, uncommitted):
    root, files = folder / "project", project(random)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    bash("git init -q . && git add . && git commit -qm start", root)
    for name in random.sample(sorted(files), 3) if uncommitted else ():
        files[name] = "uncommitted work\n" + files[name].replace("beta", "BETA", 1)
        (root / name).write_bytes(files[name].encode())
    return root, files


def untruths(result, files, seen_as):
    """`seen_as` takes from a line what the scaffold never shows."""
    for path, file in result.files.items():
        if (name := result.relative(path)) not in files:
            yield f"{path} did not exist"
            continue
        truth = [seen_as(line) for line in files[name].removesuffix("\n").split("\n")] if files[name] else []
        for span in file.spans:
            lines = [seen_as(line) for line in span.lines]
            starts = [span.start - 1] if span.start else range(len(truth))
            if not any(truth[at : at + len(lines)] == lines for at in starts):
                yield f"{name}: step {span.step} did not show {span.lines} at line {span.start}"
        if file.line_count not in (None, len(truth)):
            yield f"{name} has {len(truth)} lines, not {file.line_count}"
        if file.complete and sum(len(span.lines) for span in file.spans) != len(truth):
            yield f"{name} is not complete"
        if file.complete and file.endings_seen and render(file) != files[name]:
            yield f"{name} is not the same byte for byte"
    for path, change in result.changes.items():
        if change.created and result.relative(path) in files:
            yield f"{path} was not created"
        final = Path(path).read_bytes().decode() if Path(path).exists() else None
        if seen_as is str and change.final_text not in (None, final):
            yield f"{path} did not end as {change.final_text!r}"


def as_codex(runs, root):
    return transcripts.codex(*runs, root=root)


def as_mini(runs, root):
    return transcripts.mini(*((command, text.replace("\r\n", "\n"), code) for command, text, code in runs), root=root)


def as_claude_code(runs, root):
    results = [
        (command, f"Exit code {code}\n" * bool(code) + text.lstrip("\n").rstrip()) for command, text, code in runs
    ]
    return transcripts.claude_code(*(("Bash", {"command": command}, text) for command, text in results), root=root)


def as_cut_short(runs, root):
    mark = "\n[... Observation truncated due to length ...]\n"
    cut = [(c, text if len(text) < 500 else text[:200] + mark + text[-200:], code) for c, text, code in runs]
    return as_codex(cut, root)


def without_carriage_return(line):
    return line.removesuffix("\r")


def test_no_line_recovered_from_real_bash_is_wrong(tmp_path):
    faults, recovered = [], 0
    for seed in range(SEEDS):
        random, uncommitted = Random(seed), seed % 3 == 0
        root, files = lay_out(random, tmp_path / str(seed), uncommitted=uncommitted)
        commands = Commands(random)
        runs = [(command, *bash(command, root)) for command in (commands.command() for _ in range(STEPS))]
        scaffolds = [(as_codex, str), (as_cut_short, str), (as_claude_code, str.rstrip)]
        # A benchmark's scaffold starts from a clean checkout.
        for scaffold, seen_as in scaffolds + ([] if uncommitted else [(as_mini, without_carriage_return)]):
            result = transcripts.replay_of(scaffold(runs, str(root)))
            faults += [f"seed {seed}, {scaffold.__name__}: {fault}" for fault in untruths(result, files, seen_as)]
            recovered += sum(len(span.lines) for file in result.files.values() for span in file.spans)
        shutil.rmtree(root)
    assert faults == []
    assert recovered > 40 * SEEDS


class Tmux:
    """A 160 by 40 pane, read as Terminus reads it."""

    def __init__(self, root):
        self.root, self.socket = root, str(root.parent / "tmux")
        shell = f"env PS1='root@box:{root}# ' HISTFILE= bash --norc +H"
        self.tmux("-f", os.devnull, "new-session", "-d", "-x", "160", "-y", "40", "-c", str(root), shell)
        self.rows = self.settled(0)

    def tmux(self, *arguments):
        command = [shutil.which("tmux"), "-u", "-S", self.socket, *arguments]
        return subprocess.run(command, env=ENVIRONMENT, check=True, capture_output=True).stdout.decode(errors="replace")

    def settled(self, rows_before):
        for _ in range(3000):
            rows = self.tmux("capture-pane", "-p", "-S", "-").rstrip().split("\n")
            if len(rows) > rows_before and "".join(rows[-2:]).endswith(f"{self.root}#"):
                return rows
            time.sleep(0.01)
        raise TimeoutError("\n".join(rows))

    def type(self, commands):
        start = len(self.rows) - 1
        for command in commands:
            self.tmux("send-keys", "-l", command + "\n")
            self.rows = self.settled(len(self.rows))
        screen = "\n".join(self.rows[start:])
        if len(screen) > 3000:
            screen = (
                f"{screen[:1500]}\n[... output limited to 3000 bytes; 9 interior bytes omitted ...]\n{screen[-1500:]}"
            )
        return f"New Terminal Output:\n{screen}\n"


def test_no_line_recovered_from_a_real_terminal_is_wrong(tmp_path_factory):
    needs.debian_program("tmux")
    faults, recovered = [], 0
    for seed in range(SEEDS // 6):
        random = Random(seed)
        root, files = lay_out(random, tmp_path_factory.mktemp("t"), uncommitted=False)
        commands = Commands(random)
        typed = [command for command in (commands.command() for _ in range(STEPS)) if "\n" not in command]
        pane = Tmux(root)
        try:
            turns = [(batch, pane.type(batch)) for batch in (typed[at : at + 3] for at in range(0, len(typed), 3))]
        finally:
            pane.tmux("kill-server")
        result = transcripts.replay_of(transcripts.terminus(*turns, prompt=f"root@box:{root}# "))
        # A screen shows neither trailing blanks nor whether a lone space was a tab.
        faults += [f"seed {seed}: {f}" for f in untruths(result, files, lambda line: " ".join(line.split()))]
        recovered += sum(len(span.lines) for file in result.files.values() for span in file.spans)
    assert faults == []
    assert recovered > SEEDS
