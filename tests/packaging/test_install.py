"""The three ways to get the product: `make run` in a clone, a wheel, and a git URL."""

import json
import os
import shutil
import sys

import pytest

from tests.support.needs import ROOT, run

UV = (sys.executable, "-m", "uv")


@pytest.fixture(scope="module")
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


def wheel(repository, folder):
    run(*UV, "build", repository, "--out-dir", folder / "dist")  # by way of the source archive, which it thus checks
    [path] = (folder / "dist").glob("*.whl")
    return path


def git_url(repository, _):
    return f"git+{repository.as_uri()}"


def assert_training_data_in(out):
    records = [json.loads(line) for line in (out / "sft.jsonl").read_bytes().splitlines()]
    assert records
    assert all(any(message["role"] == "assistant" for message in record["messages"]) for record in records)


def test_make_run_in_a_fresh_clone_sets_itself_up_and_leaves_training_data(repository, tmp_path):
    run("git", "clone", repository, tmp_path / "a clone")
    run("make", "run", cwd=tmp_path / "a clone")
    assert_training_data_in(tmp_path / "a clone/out")


@pytest.mark.parametrize("source", [wheel, git_url])
def test_installed_outside_the_checkout_tu_run_leaves_training_data(source, repository, tmp_path):
    run("make", "sandbox", cwd=ROOT)
    run(*UV, "venv", "--python", sys.executable, tmp_path / "venv")
    pinned = ("--constraint", ROOT / "constraints.txt")
    run(*UV, "pip", "install", "--python", tmp_path / "venv", *pinned, source(repository, tmp_path))
    shutil.copytree(repository / "manifests", tmp_path, dirs_exist_ok=True)
    run(tmp_path / "venv/bin/tu", "run", "examples", "--playback", "recordings", "--out", "out", cwd=tmp_path)
    assert_training_data_in(tmp_path / "out")
