import os
import shutil

import pytest

from tests.support.cluster import connect
from tests.support.images import Images
from tests.support.needs import ROOT, run


def pytest_configure():
    """No test, nor a program that it starts, may find the user's cluster or spend their key."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "KUBERNETES_SERVICE_", "HELM_KUBE")):
            del os.environ[name]
    os.environ["KUBECONFIG"] = "/nonexistent/kubeconfig"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "cluster" in item.fixturenames:
            item.add_marker("cluster")
            item.add_marker(pytest.mark.xdist_group("cluster"))  # one at a time, beside the others


@pytest.fixture(scope="session")
def cluster():
    with connect() as cluster:
        yield cluster


@pytest.fixture
def namespace(cluster):
    with cluster.namespace() as name:
        yield name


@pytest.fixture(scope="session")
def images(cluster):
    return Images(cluster)


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The working tree as a commit, so that changes not yet committed are tested too."""
    folder = tmp_path_factory.mktemp("repository")
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0")
    for name in names:
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (["init"], ["add", "--all"], ["commit", "--message=snapshot"]):
        run(*git, *command, env=os.environ | {"GIT_CONFIG_GLOBAL": os.devnull})
    return folder
