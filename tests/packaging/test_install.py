"""The product, installed outside the checkout."""

import json
import shutil
import sys

import pytest

from tests.support.needs import ROOT, run

UV = (sys.executable, "-m", "uv")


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


@pytest.mark.parametrize("source", [wheel, git_url])
def test_installed_outside_the_checkout_tu_run_leaves_training_data(source, repository, tmp_path):
    run("make", "sandbox", cwd=ROOT)
    run(*UV, "venv", "--python", sys.executable, tmp_path / "venv")
    pinned = ("--constraint", ROOT / "constraints.txt")
    run(*UV, "pip", "install", "--python", tmp_path / "venv", *pinned, source(repository, tmp_path))
    shutil.copytree(repository / "manifests", tmp_path, dirs_exist_ok=True)
    options = ("--playback=recordings", "--out=out", "--sandbox=bubblewrap")
    run(tmp_path / "venv/bin/tu", "run", "examples/ledger.yaml", *options, cwd=tmp_path)
    assert_training_data_in(tmp_path / "out")
