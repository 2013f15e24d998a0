"""The bundled examples give the same tasks and verdicts on a laptop and on a cluster."""

import json
import subprocess
from collections import Counter

import pytest

from terminal_universe.api.records import RECORDS, Record
from terminal_universe.models.recording import Recording, position
from tests.support.installed import eventually, installed
from tests.support.needs import ROOT, run

EXAMPLES, RECORDINGS = ROOT / "manifests/examples", ROOT / "manifests/recordings"


def play_back(asked):
    recording = Recording.model_validate_json((RECORDINGS / f"{asked.conversation}.json").read_bytes())
    reply = recording.replies[position(asked.messages, asked.body["tools"])]
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        for call in reply.tool_calls
    ]
    return {"content": reply.content, "reasoning_content": reply.reasoning} | ({"tool_calls": calls} if calls else {})


def verdicts(resources):
    fields = ("outcome", "reason", "passed", "failed", "tests", "testsPassed", "mutants", "mutantsCaught")
    return {
        (each["kind"], each["metadata"]["name"]): [each["status"].get(field) for field in fields] for each in resources
    }


def written(folder):
    """What the user and the model wrote. Tool results hold times and paths of their own sandbox."""
    records = map(json.loads, (folder / "sft.jsonl").read_text().splitlines())
    return {
        each["provenance"]["rollout"]: [one for one in each["messages"] if one["role"] != "tool"] for each in records
    }


def funnel(output):
    return output[output.index("stage  ") : output.index("tokens:")]


@pytest.fixture(scope="module")
def local(tmp_path_factory, repository):
    """`make run`, in a fresh clone."""
    clone = tmp_path_factory.mktemp("a clone")
    run("git", "clone", repository, clone)
    done = subprocess.run(["make", "--silent", "run"], cwd=clone, capture_output=True, text=True)
    folder = clone / "out"
    assert done.returncode == 0, done.stderr
    paths = (folder / "store" / RECORDS).glob("*/*.json")
    return folder, done, verdicts(Record.model_validate_json(path.read_bytes()).resource.manifest() for path in paths)


@pytest.mark.xdist_group("cluster")  # to share `local` with the next test
def test_make_run_says_that_it_is_a_recording_and_takes_every_mode_to_a_record(local):
    folder, done, ended = local
    assert all(json.loads(path.read_text())["label"].startswith("model-written") for path in RECORDINGS.iterdir())
    assert "replies come from the model-written recording" in done.stderr
    assert ended["Environment", "shelftags"][:2] == ["Rejected", "InsufficientWorkspace"]
    modes = {json.loads(line)["provenance"]["mode"] for line in (folder / "sft.jsonl").read_text().splitlines()}
    assert modes == {"Intent", "SingleWorkspace", "CrossWorkspace", "MultiRound"}


def test_the_cluster_agrees_with_the_laptop_and_the_metrics_with_both(cluster, images, local, tmp_path):
    folder, done, ended = local
    with installed(cluster, images, play_back) as operator:
        operator.kubectl("apply", "--filename", EXAMPLES)
        eventually(lambda: any(asked.conversation.endswith(".solve-2") for asked in operator.server.asked), 900)
        operator.release.kill_operator()  # in mid-session
        for kind, name in ended:
            if kind == "Environment" or name in ("cross", "scheduler-story"):
                operator.finished(f"{kind}/{name}")

        assert verdicts(operator.items("universe")) == ended
        exported = operator.tu("export", "--format=messages", "--out", tmp_path)
        assert exported.returncode == 0, exported.stderr
        assert funnel(exported.stdout) == funnel(done.stdout)
        assert written(tmp_path) == written(folder)

        rollouts = Counter((each["status"]["mode"], each["status"]["outcome"]) for each in operator.items("rollouts"))
        for (mode, outcome), count in rollouts.items():
            assert operator.metric("tu_rollouts_total", mode=mode, model="scripted", outcome=outcome) == count
            passed, failed = rollouts[mode, "Passed"], rollouts[mode, "Failed"]
            assert operator.metric("tu_pass_rate", mode=mode) == passed / (passed + failed)
        for stage, entered, *_ in map(str.split, funnel(done.stdout).splitlines()[1:]):
            assert operator.metric("tu_stage_outcomes_total", stage=stage) == int(entered)
        eventually(lambda: not operator.sandboxes())
