"""Replay of each bundled example, against the project that it was recorded on."""

from pathlib import Path

import pytest
import yaml

from terminal_universe.redaction.seeds import redact_seed
from terminal_universe.replay.seed import seed_from_row
from terminal_universe.trajectories.sources import rows_from_text

PROJECTS = Path(__file__).parent / "projects"
MANIFESTS = Path(__file__).parents[2] / "manifests/examples"
NAMES = ["ledger", "scheduler", "shelftags", "statements"]


def replayed(name):
    manifest = yaml.safe_load((MANIFESTS / f"{name}.yaml").read_text())
    (source,) = manifest["spec"]["source"]["trajectories"]
    (row,) = rows_from_text(source["inline"], name)
    return seed_from_row(row)


@pytest.mark.parametrize("name", NAMES)
def test_replay_recovers_only_true_lines(name):
    seed = replayed(name)
    assert seed.files_at_end >= 5
    assert seed.lines_at_end >= 100
    for path, file in seed.files.items():
        truth = (PROJECTS / name / path).read_text().splitlines()
        for span in file.spans:
            assert span.lines == truth[span.start - 1 :][: len(span.lines)], path
        if file.complete:
            assert [line for span in file.spans for line in span.lines] == truth, path


@pytest.mark.parametrize(
    ("name", "in_part", "only_listed"),
    [
        ("ledger", ["ledger/store.py"], ["ledger/money.py"]),
        ("scheduler", ["scheduler/history.py"], ["scheduler/order.py"]),
        ("shelftags", [], []),
    ],
)
def test_completion_is_left_the_work_that_the_header_describes(name, in_part, only_listed):
    files = replayed(name).files
    assert [path for path, file in files.items() if file.spans and not file.complete] == in_part
    assert [path for path, file in files.items() if not file.spans] == only_listed


def test_the_password_in_the_env_file_is_gone_after_redaction():
    password = (PROJECTS / "scheduler/.env").read_text().split("PASSWORD=")[1].strip()
    seed = replayed("scheduler")
    redacted = redact_seed(seed)
    assert len(seed.requests) == 2
    assert password in seed.model_dump_json()
    assert redacted.secrets_replaced == 1
    assert redacted.model_dump_json(exclude={"secrets_replaced"}) == seed.model_dump_json(
        exclude={"secrets_replaced"}
    ).replace(password, "REDACTED")


@pytest.mark.parametrize("name", ["ledger", "shelftags"])
def test_an_example_without_secrets_is_unchanged_by_redaction(name):
    seed = replayed(name)
    assert redact_seed(seed) == seed
