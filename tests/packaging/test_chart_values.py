"""What the chart renders. No cluster here enforces NetworkPolicy, so the policies are checked by reading them."""

import ipaddress

import pytest
import yaml

from terminal_universe.config.settings import Settings, load_settings
from tests.support.cluster import client
from tests.support.helm import CHART, render, template
from tests.support.needs import CommandError, run

PROXY_RULE = {"to": [{"ipBlock": {"cidr": "10.1.2.3/32"}}], "ports": [{"port": 3128}]}


def of_kind(objects, kind):
    return [each for each in objects if each["kind"] == kind]


def operator_pod(values):
    [deployment] = of_kind(render(values), "Deployment")
    return deployment["spec"]["template"]


@pytest.fixture
def settings(tmp_path):
    """The settings that the operator reads, given these values."""

    def read(values):
        [config] = of_kind(render(values), "ConfigMap")
        (tmp_path / "config.yaml").write_text(config["data"]["config.yaml"])
        return load_settings(tmp_path / "config.yaml")

    return read


def test_the_chart_passes_helms_lint():
    assert "0 chart(s) failed" in run(client("helm"), "lint", "--strict", CHART)


def test_the_chart_renders_the_same_each_time():
    values = {"models": {name: {} for name in "abcdef"}, "roles": {"default": "a"}, "watchNamespaces": ["x", "y"]}
    assert template(values) == template(values)


def test_the_default_values_are_the_products_defaults(settings):
    implied = {"launcher", "image", "runner_image"}
    assert settings({}).model_dump(exclude={"sandbox": implied}) == Settings().model_dump(exclude={"sandbox": implied})


def test_values_reach_the_operator_unchanged(settings):
    stop = ["no", "on", "1e3", " 1e-7", "010", "=", "<|end|>", "{{ .Values }}\n", "é"]
    extra_body = {"chat_template_kwargs": {"thinking": False}, "min_p": 1e-7, "stop": stop}
    given = {
        "models": {"org/big:1.0": {"temperature": None, "topP": 0.5, "replyTokens": 10**7, "extraBody": extra_body}},
        "limits": {"trajectoryBytes": 2**40},
        "sandbox": {
            "launcher": "pod",
            "image": "base:1",
            "runnerImage": "runner:1",
            "network": {"proxy": "http://me:${PASSWORD}@proxy:3128", "caBundle": "-----BEGIN\nabc\n-----END\n"},
            "pod": {"runtimeClassName": "gvisor", "nodeSelector": {"a": "true"}, "tolerations": [{"key": "gpu"}]},
        },
    }
    assert settings(given).model_dump() == Settings.model_validate(given).model_dump()


def test_changing_one_sandbox_limit_keeps_the_others(settings):
    resources = settings({"sandbox": {"resources": {"gpus": 1}}}).sandbox.resources
    assert resources == Settings().sandbox.resources.model_copy(update={"gpus": 1})


@pytest.mark.parametrize(
    ("values", "base", "runner"),
    [
        ({}, "ubuntu:24.04", "op:7"),
        ({"workspaceImage": "ws:7"}, "ws:7", "ws:7"),
        ({"sandbox": {"image": "mine:1"}}, "mine:1", "op:7"),
        ({"workspaceImage": "ws:7", "sandbox": {"image": "mine:1"}}, "mine:1", "ws:7"),
    ],
)
def test_the_runner_always_comes_from_one_of_our_images(settings, values, base, runner):
    sandbox = settings({"image": {"repository": "op", "tag": "7"}} | values).sandbox
    assert (sandbox.image, sandbox.runner_image) == (base, runner)


def test_sandboxes_can_pull_the_operators_image(settings):
    assert settings({"imagePullSecrets": ["pull"]}).sandbox.pod.image_pull_secrets == ["pull"]


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"model": {}}, "model"),
        ({"models": {"a": {"apiKey": "a key belongs in a Secret"}}}, "apiKey"),
        ({"limits": {"concurrency": 0}}, "concurrency"),
        ({"sandbox": {"launcher": "docker"}}, "launcher"),
        ({"sandbox": {"network": {"egress": [{}]}}}, "egress"),
        ({"sandbox": {"network": {"blockedCidrs": ["203.0.113.7"]}}}, "blockedCidrs"),
        ({"watchNamespaces": ["*"]}, "watchNamespaces"),
    ],
)
def test_a_wrong_value_is_refused_by_name(values, named):
    with pytest.raises(CommandError) as raised:
        template(values)
    assert named in raised.value.stderr


def test_the_operator_restarts_when_its_settings_change():
    assert operator_pod({})["metadata"] != operator_pod({"limits": {"concurrency": 3}})["metadata"]


@pytest.mark.parametrize(
    ("store", "volume"),
    [
        ({"existingClaim": "mine"}, {"persistentVolumeClaim": {"claimName": "mine"}}),
        ({"persistent": False}, {"emptyDir": {}}),
    ],
)
def test_the_store_can_be_elsewhere_than_on_the_charts_claim(store, volume):
    assert {"name": "data"} | volume in operator_pod({"store": store})["spec"]["volumes"]
    assert not of_kind(render({"store": store}), "PersistentVolumeClaim")


def test_each_watched_namespace_gets_a_role_and_policies_and_no_other_does():
    values = {"watchNamespaces": ["one", "123"]}
    objects = render(values)
    for kind in ("Role", "RoleBinding", "NetworkPolicy"):
        assert {each["metadata"]["namespace"] for each in of_kind(objects, kind)} == {"one", "123"}
    assert not of_kind(objects, "ClusterRole")
    assert operator_pod(values)["spec"]["containers"][0]["args"][-2:] == ["--namespace=one", "--namespace=123"]


def test_the_chart_installs_the_same_crds_as_kubectl_would():
    in_chart = of_kind(filter(None, yaml.safe_load_all(template({}))), "CustomResourceDefinition")
    plain = [yaml.safe_load(path.read_text()) for path in sorted((CHART.parents[1] / "crds").iterdir())]
    assert plain
    assert [crd["spec"] for crd in in_chart] == [crd["spec"] for crd in plain]


class TestNetworkPolicies:
    @pytest.fixture(scope="class")
    @staticmethod
    def policies():
        network = {"egress": [PROXY_RULE], "blockedCidrs": ["203.0.113.0/24", "2001:db8:1::/48"]}
        return [each["spec"] for each in of_kind(render({"sandbox": {"network": network}}), "NetworkPolicy")]

    @staticmethod
    def rules(policies, direction, network):
        labels = {"app.kubernetes.io/name": "terminal-universe-sandbox", "terminaluniverse.dev/network": network}
        selecting = [each for each in policies if each["podSelector"]["matchLabels"].items() <= labels.items()]
        assert any(direction in each["policyTypes"] for each in selecting), "what no policy selects is wide open"
        return [rule for each in selecting for rule in each.get(direction.lower(), [])]

    @pytest.mark.parametrize(("direction", "network"), [("Ingress", "on"), ("Ingress", "off"), ("Egress", "off")])
    def test_nothing_comes_in_and_without_a_network_nothing_goes_out(self, policies, direction, network):
        assert self.rules(policies, direction, network) == []

    @pytest.mark.parametrize(
        ("addresses", "port", "allowed"),
        [
            ("198.51.100.1 172.32.0.1 100.128.0.1 2001:db8:2::1", 443, True),
            ("10.96.0.1 172.31.0.1 192.168.0.1 100.100.100.200 169.254.169.254 168.63.129.16 240.0.0.1", 443, False),
            ("fd00:ec2::254 fe80::1 64:ff9b::a00:1", 443, False),
            ("203.0.113.9 2001:db8:1::1", 443, False),
            ("10.1.2.3", 3128, True),
            ("10.1.2.3", 22, False),
        ],
    )
    def test_a_network_means_the_internet_and_the_exceptions(self, policies, addresses, port, allowed):
        rules = self.rules(policies, "Egress", "on")
        assert all(rule["to"] for rule in rules)
        open_to_port = [
            rule for rule in rules if any(each["port"] == port for each in rule.get("ports", [{"port": port}]))
        ]
        blocks = [peer["ipBlock"] for rule in open_to_port for peer in rule["to"] if "ipBlock" in peer]
        for address in map(ipaddress.ip_address, addresses.split()):
            assert any(self.holds(block, address) for block in blocks) == allowed, address

    @staticmethod
    def holds(block, address):
        excepted = any(address in ipaddress.ip_network(cidr) for cidr in block.get("except", []))
        return address in ipaddress.ip_network(block["cidr"]) and not excepted
