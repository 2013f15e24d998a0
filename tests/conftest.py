import os

import pytest

from tests.support.cluster import connect
from tests.support.images import Images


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
