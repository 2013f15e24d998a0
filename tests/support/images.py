"""The project's images, built on Debian without a registry and loaded into the test cluster.

Buildah's layer cache decides what is built again. A reference holds the image's id, so a node never runs a stale one.
"""

import os
import re
import shlex
import tempfile
import time
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from tests.support.cluster import internal_address
from tests.support.needs import CACHE, ROOT, debian_program, locked, missing, run

DEBIAN = "localhost/tu-test-debian:bookworm"
KEEP_ARCHIVE_SECONDS = 24 * 3600


class Images:
    def __init__(self, cluster):
        self._cluster = cluster

    @cached_property
    def bare(self):
        """No Python, tmux or CA certificates: it stands in for stock ubuntu:24.04."""
        return self._load("bare", debian_base())

    @cached_property
    def workspace(self):
        return self._load("workspace", _build("workspace"))

    @cached_property
    def operator(self):
        return self._load("operator", _build("operator"))

    @cached_property
    def unprivileged(self):
        """The bare image, with a user who is not root."""
        with tempfile.TemporaryDirectory() as folder, locked("build-nobody"):
            Path(folder, "Dockerfile").write_text(f"FROM {self.bare}\nUSER 65534\n")
            _buildah("build", "--layers", "--iidfile", f"{folder}/id", folder)
            return self._load("nobody", Path(folder, "id").read_text().removeprefix("sha256:"))

    def archive(self, reference):
        """The path of a docker-archive of the image, for `podman load`."""
        path = CACHE / "archives" / f"{reference.removeprefix('localhost/').replace(':', '-')}.tar"
        with locked("archives"):
            path.parent.mkdir(exist_ok=True)
            if not path.exists():
                with _exported(reference) as folder:
                    Path(folder, "image.tar").rename(path)
            path.touch()
            for other in path.parent.iterdir():
                if other.stat().st_mtime < time.time() - KEEP_ARCHIVE_SECONDS:
                    other.unlink()
        return path

    def _load(self, name, image_id):
        reference = f"localhost/tu-test-{name}:{image_id[:16]}"
        _buildah("tag", image_id, reference)
        with locked(f"load-{name}"):
            for command in self._loaders(reference):
                with _exported(reference) as folder:
                    run(*command, f"{folder}/image.tar")
        return reference

    def _loaders(self, reference):
        """Commands that take an archive's path, for the nodes that may lack the image."""
        if command := os.environ.get("TU_TEST_LOAD_IMAGE"):
            return [shlex.split(command)]
        nodes = [
            ["ctr", "--address", _containerd(node), "--namespace=k8s.io", "images"] for node in self._cluster.nodes
        ]
        return [[*ctr, "import"] for ctr in nodes if reference not in run(*ctr, "list", "--quiet").split()]


def _containerd(node):
    """The socket of a node that runs on this machine: it is beside the kubelet whose network has the node's address."""
    owns_address = re.compile(rf" {re.escape(internal_address(node))}\n\s+/32 host LOCAL")
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # the process has ended, or is another user's
            if (process / "comm").read_text() == "kubelet\n":
                socket = process / "root/run/containerd/containerd.sock"
                if owns_address.search((process / "net/fib_trie").read_text()) and socket.exists():
                    return socket
    return missing(
        f"the node {node['metadata']['name']} is not a containerd on this machine: "
        "set TU_TEST_LOAD_IMAGE to a command that loads the image archive given as its last argument"
    )


def debian_base():
    debian_program("buildah")
    with locked("build-debian"):
        if DEBIAN not in _buildah("images", "--format={{.Name}}:{{.Tag}}").split():
            debian_program("mmdebstrap")
            with tempfile.TemporaryDirectory(dir=CACHE) as folder:
                run("mmdebstrap", "--variant=minbase", "--include=procps", "bookworm", f"{folder}/root.tar")
                Path(folder, "Dockerfile").write_text(
                    "FROM scratch\nADD root.tar /\n"
                    'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\nCMD ["/bin/bash"]\n'
                )
                _buildah("build", "--tag", DEBIAN, folder)
    return _id(DEBIAN)


def _build(name):
    debian_base()
    tag = f"localhost/tu-test-{name}:latest"
    secrets = [f"--secret=id=ca,src={bundle}"] if (bundle := os.environ.get("SSL_CERT_FILE")) else []
    with locked(f"build-{name}"):
        _buildah(
            *("build", "--layers", "--pull-never", f"--build-arg=BASE={DEBIAN}", *secrets),
            *("--file", ROOT / "images" / name / "Dockerfile", "--tag", tag, ROOT),
        )
        return _id(tag)


def _id(tag):
    return _buildah("inspect", "--type=image", "--format={{.FromImageID}}", tag).strip()


def _exported(reference):
    folder = tempfile.TemporaryDirectory(dir=CACHE)
    _buildah("push", reference, f"docker-archive:{folder.name}/image.tar:{reference}")
    return folder


def _buildah(*args):
    return run("buildah", *args, env=buildah_environment())


@cache
def buildah_environment():
    """Keeps the tests' images apart from the user's, and builds without a container runtime."""
    storage = CACHE / "storage.conf"
    text = f'[storage]\ndriver = "overlay"\ngraphroot = "{CACHE}/buildah"\nrunroot = "{CACHE}/buildah-run"\n'
    with locked("storage"):
        if not storage.exists():
            storage.write_text(text)
    return os.environ | {"CONTAINERS_STORAGE_CONF": str(storage), "BUILDAH_ISOLATION": "chroot"}
