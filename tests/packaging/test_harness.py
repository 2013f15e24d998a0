"""The harness itself: other tests lean on what it promises."""

import http.server
import json
import threading

import pytest

from tests.support.cluster import client
from tests.support.needs import CommandError, missing, run


def test_a_program_started_by_a_test_finds_no_cluster():
    with pytest.raises(CommandError, match="current-context is not set"):
        run(client("kubectl"), "config", "current-context")


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail.Exception), ("", pytest.skip.Exception)])
def test_something_missing_is_a_skip_but_under_ci_a_failure(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception), match="no widget") as raised:
        missing("no widget")
    assert raised.type is outcome


def test_a_namespace_refuses_a_pod_above_the_baseline_level(cluster, namespace):
    above_baseline = f"--overrides={json.dumps({'spec': {'hostPID': True}})}"
    with pytest.raises(CommandError, match="violates PodSecurity"):
        cluster.kubectl("run", "probe", "-n", namespace, "--image=none", above_baseline, "--dry-run=server")


def test_the_bare_image_has_no_python_tmux_or_certificates(cluster, namespace, images):
    script = "type -p python3 tmux tar; ls /etc/ssl/certs 2>/dev/null; true"
    assert cluster.output_of_pod(namespace, images.bare, "bash", "-c", script).split() == ["/usr/bin/tar"]


def test_a_pod_reaches_this_machine_at_the_host_address(cluster, namespace, images):
    with http.server.HTTPServer((cluster.host_address, 0), http.server.BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        script = (
            f"exec 3<>/dev/tcp/{cluster.host_address}/{server.server_port}; printf 'GET / HTTP/1.0\\n\\n' >&3; cat <&3"
        )
        assert "Server: BaseHTTP" in cluster.output_of_pod(namespace, images.bare, "bash", "-c", script)
