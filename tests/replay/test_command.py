"""`tu replay`, seeds, and the text that is laid in a workspace."""

import json
import os
import subprocess
import sys
from argparse import Namespace

import pytest

from terminal_universe.api.seed import SeedFile, Span
from terminal_universe.cli import replay as replay_command
from terminal_universe.errors import Rejection
from terminal_universe.replay.render import GAP_MARK, render
from terminal_universe.replay.seed import seed_from_row
from terminal_universe.replay.shell import interpreter
from terminal_universe.stages.intake import take_in
from terminal_universe.trajectories.rows import Row
from tests.replay.transcripts import REQUEST, codex, mini

PROGRAM = "import sys; from terminal_universe.cli.main import main; status = main(); "
CLIMBING = codex(("cat ../../etc/passwd", "root:x\n"), ("cat .git/config", "[core]\n"), ("cat ./src/../a.py", "a\r\nb"))


def tu_replay(*arguments, then="sys.exit(status)"):
    command = [sys.executable, "-c", PROGRAM + then, "replay", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def saved(folder, *rows):
    (path := folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_a_seed_holds_nothing_from_above_its_root_or_from_git():
    seed = seed_from_row(Row("test", value=CLIMBING))
    assert (list(seed.files), list(seed.outside_files)) == (["a.py"], ["/etc/passwd"])
    assert seed.notes == ["../../etc/passwd climbs out of the workspace, so /etc/passwd is kept apart"]


def test_a_line_that_was_not_text_is_a_gap():
    file = seed_from_row(Row("test", value=mini(("cat a.py", "a\n\ud83d\ncaf\ufffd\nd\n")))).files["a.py"]
    assert render(file) == f"a\n{GAP_MARK} lines 2 to 3 ]]\nd\n"


def test_each_gap_is_one_marker_line():
    spans = [
        Span(start=2, lines=["b"], step=1),
        Span(start=3, lines=["c"], step=2),
        Span(start=None, lines=["z"], step=3),
    ]
    assert render(SeedFile(spans=spans)).splitlines() == [
        f"{GAP_MARK} line 1 ]]",
        "b",
        "c",
        f"{GAP_MARK} any lines from 4 on ]]",
        f"{GAP_MARK} where the next 1 line(s) belong ]]",
        "z",
    ]


def test_out_holds_the_projects_files_and_nothing_else(tmp_path):
    done = tu_replay(saved(tmp_path, *CLIMBING), "--out", tmp_path / "deep/down/out")
    assert (done.returncode, "../../etc/passwd climbs out" in done.stderr) == (0, True)
    written = {
        path.relative_to(tmp_path).as_posix(): path.read_bytes()
        for path in tmp_path.glob("deep/**/*")
        if path.is_file()
    }
    assert written == {"deep/down/out/a.py": b"a\r\nb"}


def test_out_neither_follows_a_link_out_nor_overwrites(tmp_path):
    rows = saved(tmp_path, mini(("cat src/a.py", "a\n")))
    for folder in ("linked", "elsewhere", "used/src"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "linked/src").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "used/src/a.py").write_text("mine")
    assert "through a link" in tu_replay(rows, "--out", tmp_path / "linked").stderr
    assert "is there already" in tu_replay(rows, "--out", tmp_path / "used").stderr
    assert (list((tmp_path / "elsewhere").iterdir()), (tmp_path / "used/src/a.py").read_text()) == ([], "mine")


def test_many_rows_come_out_in_order_around_a_bad_one(tmp_path):
    rows = [mini((f"cat f{number}.py", "a\n")) for number in range(100)]
    done = tu_replay(saved(tmp_path, *rows[:50], {"messages": 1}, *rows[50:]), "--json")
    printed = [json.loads(line) for line in done.stdout.splitlines()]
    assert [list(row["files"]) for row in printed] == [[f"/app/f{number}.py"] for number in range(100)]
    assert (printed[0]["root"], printed[0]["task"]) == ("/app", REQUEST)
    assert (done.returncode, "rows.jsonl:51: not a trajectory" in done.stderr) == (1, True)


def test_many_small_files_and_a_large_one_come_out_in_order(tmp_path):
    for number in range(70):
        (tmp_path / f"{number}.json").write_text(json.dumps(mini((f"cat f{number}.py", "a\n"))))
    saved(tmp_path, *(mini((f"cat f{number}.py", "a" * 800_000 + "\n")) for number in range(70, 73)))
    printed = map(json.loads, tu_replay(tmp_path, "--json").stdout.splitlines())
    assert [list(row["files"]) for row in printed] == [[f"/app/f{number}.py"] for number in range(73)]


@pytest.mark.parametrize("folder", ["plain", os.fsdecode(b"caf\xe9")], ids=ascii)
def test_json_is_printed_in_ascii(tmp_path, folder):
    line = 'é\u2028😀\x7f\t"\\'
    (tmp_path / folder).mkdir()
    printed = tu_replay(saved(tmp_path / folder, mini(("cat a.py", line + "\n"))), "--json").stdout
    assert printed == json.dumps(row := json.loads(printed)) + "\n"
    assert row["files"]["/app/a.py"]["spans"] == [{"start": 1, "lines": [line], "step": 1}]


def test_the_command_imports_no_slow_library(tmp_path):
    then = "sys.exit(' '.join({'pydantic', 'pyarrow', 'obstore', 'huggingface_hub'} & sys.modules.keys()) or status)"
    done = tu_replay(saved(tmp_path, mini(("cat a.py", "a\n"))), "--json", then=then)
    assert (done.returncode, done.stderr) == (0, "")


def test_names_that_no_file_can_have_do_not_stop_the_other_rows(tmp_path):
    rows = [mini((f"cat {name}.py", "x = 1\n")) for name in ("é" * 200, "folder/" * 582 + "a", "b")]
    done = tu_replay(saved(tmp_path, *rows), "--out", tmp_path / "out")
    assert (done.returncode, [path.name for path in (tmp_path / "out").rglob("*.py")]) == (1, ["b.py"])
    assert "rows.jsonl:2: cannot write folder/" in done.stderr


def test_an_unexpected_error_is_the_fault_of_its_row_alone(tmp_path, monkeypatch, capfd):
    def failing(_workspace, shell):
        if shell.command == "fail":
            raise OverflowError("private words")

    monkeypatch.setattr(interpreter, "run", failing)
    rows = [mini((command, "")) for command in ("ls", "fail", "ls")]
    assert replay_command.main(Namespace(paths=[str(saved(tmp_path, *rows))], json=True, out=None)) == 1
    printed = capfd.readouterr()
    assert printed.out.count("\n") == 2
    assert "rows.jsonl:2: reading it failed unexpectedly, with OverflowError" in printed.err
    with pytest.raises(Rejection, match="with OverflowError at test_command"):
        take_in(Row("second", value=rows[1]))
