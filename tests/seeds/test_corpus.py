"""The seed rules on a corpus."""

import json
from collections import Counter

import pytest

from terminal_universe.api.environment import EnvironmentSpec
from terminal_universe.cli.corpus import Intake, rows_at
from terminal_universe.cli.inputs import PLACEHOLDER
from terminal_universe.cli.progress import Progress
from terminal_universe.stages.workers import Workers
from terminal_universe.store.folder import FolderStore
from tests.support import greeter
from tests.support.endpoint import endpoint
from tests.support.local import model_variables, tu


def row(files, request="Fix the totals.", **metadata):
    messages = [{"role": "user", "content": request}]
    for number, (path, text) in enumerate(files.items()):
        function = {"name": "bash", "arguments": json.dumps({"command": f"cat /testbed/{path}"})}
        messages += [
            {"role": "assistant", "tool_calls": [{"id": f"c{number}", "type": "function", "function": function}]},
            {"role": "tool", "tool_call_id": f"c{number}", "content": text},
        ]
    return {"messages": messages} | metadata


SHOP = {"repo": "acme/shop", "base_commit": "a" * 40}
ROWS = [
    row({"a.py": "a = 1\n"}, **SHOP),
    row({"b.py": "b = 1\nc = 2\nd = 3\n"}, **SHOP),
    row({"b.py": "b = 9\n"}, **SHOP),
    row({"c.py": "c = 1\n"}, repo="acme/shop", base_commit="b" * 40),
    row({"d.py": "d = 1\n"}, "Fix the tax.", **SHOP),
    row({"e.py": "e = 1\n"}, instance_id="django__django-11099"),
    row({"f.py": "# terminal-bench-" + "canary\n"}),
    row({"g.py": "g = 1\n"}),
    row({"g.py": "g = 1\n"}),
    {"name": "not a trajectory"},
]


def corpus(folder, rows):
    path = folder / "corpus.jsonl"
    path.write_text("".join(json.dumps(each) + "\n" for each in rows))
    return path


@pytest.fixture
def take(tmp_path):
    async def take(rows, keep_benchmarks=False):
        intake = Intake(FolderStore(tmp_path / "store"), workers, Progress(), keep_benchmarks)
        found = rows_at([str(corpus(tmp_path, rows))] * 2, 2**20)
        spec = EnvironmentSpec(source=PLACEHOLDER)
        made = {each.metadata.name: each.spec.source async for each in intake.environments(found, spec, "default", {})}
        return made, Counter(intake.dropped.reasons.values())

    workers = Workers()
    yield take
    workers.close()


async def test_each_row_is_kept_or_counted_once_and_their_order_changes_no_name(take):
    made, dropped = await take(ROWS)
    reasons = {"DuplicateMerged": 1, "Duplicate": 2, "SweBenchVerified": 1, "TerminalBench": 1, "NotATrajectory": 1}
    assert dropped == reasons
    assert sorted(len(source.trajectories) for source in made.values()) == [1, 1, 1, 2]
    assert await take(ROWS[::-1]) == (made, dropped)
    [best] = (await take(ROWS[1:2]))[0].values()
    [merged] = (source for source in made.values() if len(source.trajectories) == 2)
    assert merged.trajectories[0] == best.trajectories[0]


async def test_benchmarks_can_be_kept(take):
    made, dropped = await take(ROWS[5:7], keep_benchmarks=True)
    assert (len(made), dropped) == (2, {})


def test_the_size_filter_follows_the_merge_and_a_later_run_counts_no_row_twice(tmp_path):
    arguments = ["run", corpus(tmp_path, ROWS[:7]), "--out", tmp_path / "out", "--sandbox=bubblewrap", "--min-files=3"]

    def funnel(*more):
        done = tu(*arguments, *more, env=model_variables(server))
        assert "the trajectory shows 2 files and 4 lines" in done.stderr
        return {line.split()[0]: " ".join(line.split()[1:]) for line in done.stdout.splitlines()}

    with endpoint(greeter.script()) as server:
        first, second = funnel(), funnel("--keep-benchmarks")
    duplicates = "1 rejected (Duplicate), 1 rejected (DuplicateMerged)"
    assert first["replay"] == f"7 3 {duplicates}, 1 rejected (SweBenchVerified), 1 rejected (TerminalBench)"
    assert (second["replay"], second["filter"]) == (f"7 5 {duplicates}", "5 0 5 rejected (SeedTooSmall)")
