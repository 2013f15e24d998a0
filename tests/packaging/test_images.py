"""The operator's image, and `make push`."""

import json
import re
import socket
import subprocess
import urllib.request

import pytest

from tests.support.helm import template
from tests.support.images import DEBIAN, buildah_environment, debian_base
from tests.support.needs import ROOT, CommandError, debian_program, run


@pytest.fixture
def registry(tmp_path):
    debian_program("docker-registry")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    config = {
        "version": 0.1,
        "log": {"accesslog": {"disabled": True}},
        "storage": {"filesystem": {"rootdirectory": str(tmp_path / "blobs")}},
        "http": {"addr": address},
    }
    (tmp_path / "registry.yaml").write_text(json.dumps(config))
    with (
        (tmp_path / "registry.log").open("w") as log,
        subprocess.Popen(["docker-registry", "serve", tmp_path / "registry.yaml"], stderr=log) as server,
    ):
        yield address
        server.kill()


def test_make_push_publishes_both_images_and_prints_values_that_name_them(registry, tmp_path):
    debian_base()
    (tmp_path / "registries.conf").write_text(f'[[registry]]\nlocation = "{registry}"\ninsecure = true\n')
    environment = buildah_environment() | {"CONTAINERS_REGISTRIES_CONF": str(tmp_path / "registries.conf")}
    variables = (f"REGISTRY={registry}/team/", "TAG=7", f"BASE={DEBIAN}", "BUILDER=buildah")
    printed = run("make", "push", *variables, cwd=ROOT, env=environment)
    pushed = {name: f"{registry}/team/terminal-universe-{name}:7" for name in ("operator", "workspace")}
    for reference in pushed.values():  # the port differs each time, so these names would pile up in the cache
        run("buildah", "rmi", reference, env=environment)

    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for name in pushed:
        with direct.open(f"http://{registry}/v2/team/terminal-universe-{name}/tags/list") as answer:
            assert json.load(answer)["tags"] == ["7"]
    rendered = template({}, options=re.search(r"--set-string \S+", printed)[0].split())
    assert f'image: "{pushed["operator"]}"' in rendered
    assert f'"image": "{pushed["workspace"]}"' in rendered


def test_make_push_without_a_registry_says_so():
    with pytest.raises(CommandError, match="Say where to push"):
        run("make", "push", "REGISTRY=", cwd=ROOT)


def test_the_operator_image_is_not_root_and_holds_tu_git_and_a_working_runner(cluster, namespace, images):
    script = """
import os, subprocess
from terminal_universe.runner.bundle import command
assert os.getuid() == 65532
for argv in (["tu", "--help"], ["git", "--version"], command("/.tu/runner", "import pytest; print('runner works')")):
    subprocess.run(argv, check=True)
"""
    assert "runner works" in cluster.output_of_pod(namespace, images.operator, "python", "-c", script)
