"""The chart on a real cluster."""

import json
import secrets
import shutil
import signal

import pytest
import yaml

from tests.support import helm
from tests.support.needs import CommandError

NO_CRDS = {"crds": {"install": False}}


def test_the_api_server_takes_every_object_and_the_operator_is_a_restricted_pod(cluster, namespace):
    network = {"egress": [{"to": [{"ipBlock": {"cidr": "10.1.2.3/32"}}]}], "blockedCidrs": ["2001:db8::/32"]}
    values = {
        "sandbox": {"network": network},
        "existingSecret": "keys",
        "imagePullSecrets": ["pull"],
        "nodeSelector": {"pool": "cpu"},
        "tolerations": [{"operator": "Exists"}],
        "podAnnotations": {"prometheus.io/scrape": "true"},
    }
    objects = helm.render(values, namespace, release="the-longest-name-that-helm-allows".ljust(53, "x"))
    # The level is only enforced on pods. On a Deployment it is a warning.
    cluster.kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/warn=restricted")
    apply = ("apply", "--dry-run=server", "--warnings-as-errors", "--filename=-")
    assert len(cluster.kubectl(*apply, input=yaml.safe_dump_all(objects)).splitlines()) == len(objects)


def test_the_operator_may_do_its_work_in_a_watched_namespace_and_nothing_else(cluster, namespace):
    def may(where, verb, resource, *options):
        account = f"--as=system:serviceaccount:{namespace}:{helm.RELEASE}"
        try:
            answer = cluster.kubectl("auth", "can-i", account, "--namespace", where, verb, resource, *options)
        except CommandError as error:
            answer = error.stdout
        return {"yes": True, "no": False}[answer.strip()]

    cluster.apply_crds()
    with cluster.namespace() as watched:
        helm.upgrade(cluster, namespace, NO_CRDS, {"watchNamespaces": [watched]})
        assert may(watched, "create", "pods", "--subresource=exec")
        assert may(watched, "create", "rollouts.terminaluniverse.dev")
        assert may(watched, "patch", "environments.terminaluniverse.dev", "--subresource=status")
        assert not may(watched, "patch", "environments.terminaluniverse.dev")
        assert not may(watched, "get", "secrets")
        assert not may(watched, "patch", "pods")
        assert not may(namespace, "create", "pods")


def test_crds_upgrade_with_the_chart_and_outlive_it(cluster, namespace, tmp_path):
    # Other tests use the real group's CRDs, so this copy of the chart has a group of its own.
    group = f"test-{secrets.token_hex(4)}.example"
    chart = shutil.copytree(helm.CHART, tmp_path / "chart")
    names = []
    for path in (chart / "definitions").iterdir():
        crd = yaml.safe_load(path.read_text())
        plural, kind = (crd["spec"]["names"][key] for key in ("plural", "kind"))
        crd["spec"] |= {"group": group, "names": {"plural": f"copy{plural}", "kind": f"Copy{kind}"}}
        crd["metadata"]["name"] = f"copy{plural}.{group}"
        path.write_text(yaml.safe_dump(crd))
        names.append(crd["metadata"]["name"])
    cluster.cleanup.callback(cluster.kubectl, "delete", "crd", "--ignore-not-found", *names)

    def installed():
        crds = json.loads(cluster.kubectl("get", "crd", *names, "--output=json"))["items"]
        return {each["metadata"]["uid"]: each["spec"]["names"].get("categories") for each in crds}

    helm.upgrade(cluster, namespace, chart=chart)
    first = installed()
    crd["spec"]["names"]["categories"] = ["upgraded"]
    path.write_text(yaml.safe_dump(crd))
    helm.upgrade(cluster, namespace, chart=chart)
    upgraded = installed()
    assert upgraded.keys() == first.keys()
    assert ["upgraded"] in upgraded.values()

    helm.Release(cluster, namespace).uninstall()
    assert installed() == upgraded
    helm.upgrade(cluster, namespace, chart=chart)
    assert installed() == upgraded


def test_an_uninstall_leaves_sandboxes_closed_off(cluster, namespace):
    helm.upgrade(cluster, namespace, NO_CRDS)
    helm.Release(cluster, namespace).uninstall()
    [policy] = json.loads(cluster.kubectl("get", "networkpolicies", "-n", namespace, "--output=json"))["items"]
    assert policy["spec"] == {
        "podSelector": {"matchLabels": {"app.kubernetes.io/name": "terminal-universe-sandbox"}},
        "policyTypes": ["Ingress", "Egress"],
    }


def test_the_operator_runs_unprivileged_and_its_store_outlives_a_kill_and_an_uninstall(cluster, namespace, images):
    def in_operator(script):
        return cluster.kubectl("exec", "-n", namespace, f"deployment/{helm.RELEASE}", "--", "sh", "-c", script).strip()

    release = helm.install(cluster, images, namespace, {"sandbox": {"image": images.bare}}, {"OPENAI_MODEL": "any"})
    assert "# TYPE tu_" in release.metrics()
    assert in_operator("echo $(id -u) $OPENAI_MODEL; echo kept >/data/note") == "65532 any"
    with pytest.raises(CommandError, match="Read-only file system"):
        in_operator("touch /var/tmp/note")

    release.kill_operator()
    last_exit = "--output=jsonpath={.items[0].status.containerStatuses[0].lastState.terminated.exitCode}"
    assert cluster.kubectl("get", "pods", "-n", namespace, helm.OPERATOR, last_exit) == str(128 + signal.SIGKILL)
    assert "# TYPE tu_" in release.metrics()

    release.uninstall()
    helm.install(cluster, images, namespace, {"sandbox": {"image": images.bare}})
    assert in_operator("cat /data/note") == "kept"
