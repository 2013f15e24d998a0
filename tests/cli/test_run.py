"""`tu run` and `tu export`, as a user runs them."""

import json
import os
import signal
import socket
import subprocess
from functools import partial

import pytest
import yaml

from tests.support import greeter
from tests.support.endpoint import Raw, endpoint, held_at
from tests.support.local import TU, model_variables, tu

QUICK = ["--sandbox=bubblewrap", "--mode=Intent", "--min-files=1", "--min-lines=1"]


@pytest.fixture
def server():
    with endpoint(greeter.script()) as server:
        yield server


@pytest.fixture
def sessions(tmp_path):
    (tmp_path / "my sessions").mkdir()
    (tmp_path / "my sessions/good.jsonl").write_text(greeter.trajectory())
    return tmp_path / "my sessions"


def records(folder):
    return [json.loads(line) for line in (folder / "sft.jsonl").read_text().splitlines()]


def test_bad_inputs_are_named_and_the_good_one_goes_on(tmp_path, server, sessions):
    (sessions / "copy.jsonl").write_text("\ufeff" + greeter.trajectory().replace("\n", "\r\n"))
    (sessions / "package.json").write_text('{"name": "x"}')
    (sessions / "cut.json").write_text('{"messages": [{"role": "user", "content": "Fix')
    (sessions / "huge.json").write_text(json.dumps({"messages": [{"role": "user", "content": "x" * 20_000}]}))
    (sessions / "typo.yaml").write_text(yaml.safe_dump(greeter.environment(complete=False)))
    (tmp_path / "tu.yaml").write_text("limits: {trajectoryBytes: 10000}")
    arguments = [
        "run",
        sessions,
        tmp_path / "absent",
        "--config",
        tmp_path / "tu.yaml",
        "--out",
        sessions / "out",
        *QUICK,
    ]

    done = tu(*arguments, env=model_variables(server))

    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert "typo.yaml: not a valid Environment: spec.complete: Extra inputs" in done.stderr
    for reason in ("CutOff", "NotATrajectory", "TooLarge", "Unreadable"):
        assert f"1 rejected ({reason})" in done.stdout
    assert len(records(sessions / "out")) == 1
    assert not [
        path
        for path in (sessions / "out").rglob("*")
        if path.is_file() and greeter.SECRET.encode() in path.read_bytes()
    ]

    server.asked.clear()
    again = tu(*arguments, env=model_variables(server))
    assert (again.stdout, server.asked) == (done.stdout, [])
    assert tu("export", sessions / "out", "--format=messages", "--out", tmp_path / "data").returncode == 0
    assert records(tmp_path / "data") == records(sessions / "out")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_resumes(tmp_path, server, sessions, ending):
    solve, reached, released = held_at(1, greeter.ROLES["solve"])
    server.script = greeter.script(solve=solve)
    arguments = ["run", sessions, "--out", tmp_path / "out", *QUICK]
    # A shell's background job inherits an ignored SIGINT, and must still obey the others.
    inherit = partial(signal.signal, signal.SIGINT, signal.SIG_DFL if ending == signal.SIGINT else signal.SIG_IGN)
    with subprocess.Popen(
        [*TU, *arguments], env=os.environ | model_variables(server), stderr=subprocess.PIPE, preexec_fn=inherit
    ) as process:
        assert reached.wait(120)
        assert "another `tu run` is using it" in tu(*arguments, env=model_variables(server)).stderr
        process.send_signal(ending)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    released.set()
    server.asked.clear()
    assert tu(*arguments, env=model_variables(server)).returncode == 0
    assert {asked.stage for asked in server.asked} == {"solve"}
    assert len(records(tmp_path / "out")) == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [(Raw(401, {}), "the key in $OPENAI_API_KEY was refused"), (Raw(404, {}), "there is no model 'scripted'")],
)
def test_a_wrong_key_or_model_is_named_once(tmp_path, server, sessions, answer, message):
    server.script = lambda _: answer
    done = tu("run", sessions, "--out", tmp_path / "out", *QUICK, env=model_variables(server))
    assert (done.returncode, len(server.asked)) == (1, 1)
    assert message in done.stderr


def test_an_endpoint_that_is_not_there_is_named_at_once(tmp_path, server, sessions):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unserved.getsockname()[1]}/v1"
        done = tu("run", sessions, "--out", tmp_path / "out", env=model_variables(server, OPENAI_BASE_URL=url))
    assert done.returncode == 1
    assert f"nothing answers at {url}" in done.stderr


def test_the_ablations_skip_their_stages_and_mark_their_records(tmp_path, server, sessions):
    ablations = ["--no-completion", "--no-verifier"]
    assert (
        tu("run", sessions, "--out", tmp_path / "out", *QUICK, *ablations, env=model_variables(server)).returncode == 0
    )
    assert {asked.stage for asked in server.asked} == {"judge", "solve"}
    [record] = records(tmp_path / "out")
    assert (record["verified"], record["provenance"]["completed_by"]) == (False, None)


def test_a_recorded_run_plays_back_with_no_endpoint(tmp_path, server, sessions):
    tu("run", sessions, "--out", tmp_path / "a", "--record", tmp_path / "tape", *QUICK, env=model_variables(server))
    done = tu("run", sessions, "--out", tmp_path / "b", "--playback", tmp_path / "tape", *QUICK)
    assert "replies come from the model-written recording" in done.stderr
    [recorded], [played] = records(tmp_path / "a"), records(tmp_path / "b")
    assert played["messages"] == recorded["messages"]
    mixed = tu("run", sessions, "--out", tmp_path / "b", *QUICK, env=model_variables(server))
    assert "holds a run with replies from playback" in mixed.stderr


def test_a_broken_config_is_named_without_its_text(tmp_path, sessions):
    (tmp_path / "tu.yaml").write_text("sandbox:\n  network: {proxy: http://u:hunter2hunter2@localhost: [")
    done = tu("run", sessions, "--out", tmp_path / "out", "--config", tmp_path / "tu.yaml")
    assert "line 2" in done.stderr
    assert "hunter2" not in done.stderr
