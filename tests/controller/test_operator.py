"""The operator from its image, under the chart's RBAC, with real pods."""

import json

import pytest

from tests.support import greeter
from tests.support.endpoint import Raw, call, held_at, in_order, say
from tests.support.installed import eventually, installed
from tests.support.local import tu


@pytest.fixture(scope="module")
def installation(cluster, images):
    with installed(cluster, images, greeter.script()) as operator:
        operator.apply(greeter.environment(tasks=[greeter.given_task(rollouts={"attempts": 0})]))
        assert operator.finished("environment/greeter")["outcome"] == "Completed"
        yield operator


@pytest.fixture
def operator(installation):
    installation.server.script = greeter.script()
    installation.server.asked.clear()
    return installation


def rollout(name):
    return greeter.manifest("Rollout", name, task="greeter-given")


def test_status_has_the_standard_conditions_and_kubectl_shows_it(operator):
    status = operator.finished("environment/greeter")
    conditions = {
        each["type"]: (each["status"], each["reason"], each["observedGeneration"]) for each in status["conditions"]
    }
    assert conditions == {
        "Finished": ("True", "TasksFinished", 1),
        "Succeeded": ("True", "Completed", 1),
        "Ready": ("True", "Sufficient", 1),
    }
    table = operator.kubectl("get", "universe")
    assert "verification.terminaluniverse.dev/greeter-given-red" in table
    assert "OUTCOME" in table


def test_killing_the_operator_in_mid_command_loses_nothing_and_repeats_nothing(operator):
    slow = "echo $RANDOM$RANDOM >>/tmp/log; until [[ -e /tmp/go ]]; do sleep 0.1; done; cat /tmp/log; echo $MARK"
    steps = [call("Bash", command="MARK=kept"), call("Bash", command=slow), greeter.SOLVE, say("Done.")]
    operator.server.script = greeter.script(solve=in_order(*steps))
    eventually(lambda: not operator.sandboxes())
    judged = operator.metric("tu_stage_outcomes_total", stage="judge")
    operator.apply(rollout("killed"))
    eventually(lambda: len(operator.server.asked) == 2)
    [pod] = operator.sandboxes()
    inside = ["exec", pod["metadata"]["name"], "--", "bash", "-c"]
    written = operator.kubectl(*inside, "until [[ -s /tmp/log ]]; do sleep 0.1; done; cat /tmp/log")
    assert operator.metric("tu_pods", phase="Running") == operator.metric("tu_stages_running", stage="solve") == 1

    operator.release.kill_operator()
    operator.kubectl(*inside, "touch /tmp/go")

    assert operator.finished("rollout/killed")["outcome"] == "Passed"
    assert [asked.turn for asked in operator.server.asked] == [0, 1, 2, 3]
    assert operator.server.asked[2].last == f"{written}kept"
    assert operator.metric("tu_stage_outcomes_total", stage="judge") == judged > 0
    eventually(lambda: not operator.sandboxes())


def test_a_deleted_pod_means_a_new_attempt_and_no_failure(operator):
    solve, reached, released = held_at(1, greeter.ROLES["solve"])
    operator.server.script = greeter.script(solve=solve)
    operator.apply(rollout("evicted"))
    assert reached.wait(120)
    operator.kubectl("delete", "pod", *(pod["metadata"]["name"] for pod in operator.sandboxes()), "--ignore-not-found")
    released.set()
    assert operator.finished("rollout/evicted")["outcome"] == "Passed"
    assert [asked.turn for asked in operator.server.asked] == [0, 1, 0, 1]


def test_deleting_an_environment_stops_its_work_and_its_pods(operator):
    solve, reached, released = held_at(0, greeter.ROLES["solve"])
    operator.server.script = greeter.script(solve=solve)
    operator.apply(greeter.environment("doomed", tasks=[greeter.given_task()]))
    assert reached.wait(180)
    operator.kubectl("delete", "environment/doomed")
    eventually(
        lambda: not operator.sandboxes() and not operator.items("universe", "-lterminaluniverse.dev/environment=doomed")
    )
    released.set()
    eventually(lambda: operator.metric("tu_stages_running") == 0)
    assert len(operator.server.of("solve")) == 1

    operator.server.asked.clear()
    operator.apply(greeter.environment("doomed", tasks=[greeter.given_task()]))
    assert operator.finished("environment/doomed")["passed"] == 1
    assert {asked.stage for asked in operator.server.asked} == {"solve"}


def test_bad_input_ends_in_a_condition_and_an_event_that_name_the_cause(operator):
    operator.server.script = lambda _: Raw(401, {"error": {"message": "no such key"}})
    cases = [
        (greeter.environment("junk", inline="Dear diary"), "Rejected", "NotATrajectory"),
        (greeter.environment("no-image", image="localhost/absent:1"), "Errored", "localhost/absent:1"),
        (
            greeter.environment("no-blob", source={"trajectories": [{"digest": "sha256:" + "0" * 64}]}),
            "Errored",
            "does not hold",
        ),
        (
            greeter.manifest("Rollout", "no-model", task="greeter-given", model="gpt-0"),
            "Errored",
            "no model named 'gpt-0'",
        ),
        (rollout("wrong-key"), "Errored", "OPENAI_API_KEY was refused"),
    ]
    for manifest, *_ in cases:
        operator.apply(manifest)
    for manifest, outcome, cause in cases:
        name = manifest["metadata"]["name"]
        status = operator.finished(f"{manifest['kind']}/{name}")
        assert status["outcome"] == outcome
        assert cause in f"{status['reason']}: {status['message']}"
        [event] = eventually(lambda name=name: operator.items("events", f"--field-selector=involvedObject.name={name}"))
        assert (event["type"], event["message"]) == ("Warning", status["message"])
    assert len(operator.server.asked) == 1

    operator.server.script = greeter.script()
    operator.kubectl("patch", "rollout/wrong-key", "--type=merge", "--patch", '{"spec": {"retry": 1}}')
    status = operator.finished("rollout/wrong-key")
    assert (status["outcome"], status["observedGeneration"]) == ("Passed", 2)


def test_submit_uploads_no_secret_and_follows_the_work_to_its_end(operator, tmp_path):
    (tmp_path / "session.jsonl").write_text(greeter.trajectory())
    done = operator.tu("submit", tmp_path, "--mode=Intent", "--min-files=1", "--min-lines=1")
    assert done.returncode == 0, done.stderr
    assert "-intent-1: Passed" in done.stderr
    submitted = [
        each for each in operator.items("environments") if "digest" in each["spec"]["source"]["trajectories"][0]
    ]
    assert greeter.SECRET not in json.dumps(submitted) + operator.release.logs()
    astray = tu("submit", tmp_path, "--namespace=kube-public", env={"KUBECONFIG": operator.cluster.kubeconfig})
    assert astray.returncode == 1
    assert operator.namespace in astray.stderr


def test_the_stock_base_needs_no_workspace_image(cluster, images):
    with installed(cluster, images, greeter.script(), {"sandbox": {"image": images.bare}}) as operator:
        operator.apply(greeter.environment())
        assert operator.finished("environment/greeter")["passed"] == 1
