"""The API server and the pydantic models must agree on what is valid."""

import json

import pytest
from pydantic import ValidationError

from terminal_universe.api.crds import definitions, structural
from terminal_universe.api.kinds import KINDS
from terminal_universe.api.resource import child_name
from tests.support import greeter
from tests.support.needs import CommandError

DIGEST = "sha256:" + "0" * 64
INVALID = [
    (greeter.environment(source={"trajectories": [{}]}), "exactly one of inline, digest"),
    (
        greeter.environment(source={"trajectories": [{"inline": "x", "digest": DIGEST}]}),
        "exactly one of inline, digest",
    ),
    (greeter.environment(source={"trajectories": [{"digest": "../../etc/passwd"}]}), "digest"),
    (greeter.environment(inline="x" * (256 * 1024 + 1)), "262144"),
    (greeter.environment(tasks=[{"mode": "Given"}]), "needs an instruction"),
    (greeter.environment(tasks=[{"mode": "Intent", "instruction": "x"}]), "only mode Given or MultiRound takes"),
    (greeter.environment(tasks=[{"mode": "Intent", "followUps": 2}]), "only mode MultiRound takes followUps"),
    (greeter.environment(tasks=[{"mode": "CrossWorkspace"}]), "needs a reference"),
    (greeter.manifest("SynthesisTask", "t", mode="Intent"), "exactly one of environment, pairing"),
    (greeter.manifest("SynthesisTask", "t", mode="CrossWorkspace", environment="e"), "exactly one of reference"),
    (
        greeter.environment(tasks=[{"mode": "Intent", "verifier": {"source": "x"}}]),
        "a verifier or a solution needs an instruction",
    ),
    (greeter.manifest("SynthesisTask", "t", environment="e", mode="SingleWorkspace", verify=False), "only mode Intent"),
    (greeter.manifest("Rollout", "r", task="t", limits={"turns": 0}), "turns"),
    (greeter.manifest("Rollout", "r", task="t", baseUrl="http://localhost"), "baseUrl"),
    (greeter.manifest("Verification", "v", task="t", rollout="r", snapshot=DIGEST), "at most one"),
]


def parse(manifest):
    return KINDS[manifest["kind"]].model_validate(manifest)


@pytest.fixture
def create(cluster, namespace):
    cluster.apply_crds()
    return lambda manifest: json.loads(
        cluster.kubectl("create", "-n", namespace, "-f-", "-ojson", input=json.dumps(manifest))
    )


def test_the_models_and_the_api_server_refuse_the_same_things(create):
    for manifest, cause in INVALID:
        with pytest.raises(ValidationError, match=cause):
            parse(manifest)
        with pytest.raises(CommandError, match=cause):
            create(manifest)


def test_the_servers_defaults_leave_the_key_as_it_is(create, namespace):
    for manifest in (
        greeter.manifest("Environment", "e", source={"trajectories": [{"digest": DIGEST}]}),
        greeter.manifest("SynthesisTask", "t", environment="e", **greeter.given_task()),
        greeter.manifest("SynthesisTask", "p", mode="CrossWorkspace", pairing={"matchLabels": {"a": "b"}}),
        greeter.manifest("Rollout", "r", task="t"),
        greeter.manifest("Verification", "v", task="t"),
    ):
        manifest["metadata"]["namespace"] = namespace
        assert parse(create(manifest)).key([]) == parse(manifest).key([])


def test_a_spec_is_frozen_but_for_retry_and_added_tasks(cluster, namespace, create):
    intent = {"mode": "Intent"}

    def patch(**spec):
        return cluster.kubectl(
            "patch", "tuenv/greeter", "-n", namespace, "--type=merge", "-p", json.dumps({"spec": spec})
        )

    create(greeter.environment(setup="true", tasks=[intent]))
    assert "patched" in patch(retry=1, tasks=[intent, {"mode": "SingleWorkspace"}])
    for spec, cause in [
        ({"completion": False}, "completion cannot be changed"),
        ({"image": "other"}, "image cannot be changed"),
        ({"setup": None}, "setup cannot be changed"),
        ({"tasks": [intent]}, "only be added"),
        ({"tasks": [{"mode": "SingleWorkspace"}, intent]}, "only be added"),
    ]:
        with pytest.raises(CommandError, match=cause):
            patch(**spec)


def test_keys_never_change_between_releases():
    assert (
        parse(greeter.manifest("Rollout", "r", task="t", model="m", retry=3)).key([DIGEST])
        == "13e21600cdba7d1ffbaea8751d4c50c3"
    )


def fields(schema, path=""):
    for name, field in schema.get("items", schema).get("properties", {}).items():
        yield f"{path}.{name}", field
        yield from fields(field, f"{path}.{name}")


@pytest.mark.parametrize("plural", definitions())
def test_every_field_is_described_and_bounded(plural):
    root = definitions()[plural]["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
    for path, field in [*fields(root["spec"], "spec"), *fields(root["status"], "status")]:
        assert "description" in field, path
        assert field["type"] not in ("string", "array") or field.keys() & {"maxLength", "maxItems", "enum"}, path


def test_a_type_that_the_server_would_prune_is_refused():
    with pytest.raises(ValueError, match="additionalProperties"):
        structural({"type": "object", "additionalProperties": True}, {})


def test_children_of_long_names_are_short_and_distinct():
    names = {child_name("a" * 250 + parent, suffix) for parent in "xy" for suffix in ("1", "verify")}
    assert len(names) == 4
    assert max(map(len, names)) == 63
