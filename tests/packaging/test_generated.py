"""Files that are derived from others, and so can fall behind them."""

import tomllib

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from scripts.generate import CHART, WHOLLY_GENERATED, generated_files
from tests.support.needs import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_generated_files_are_up_to_date():
    expected = generated_files()
    present = {path for folder in WHOLLY_GENERATED for path in folder.iterdir()} | expected.keys()
    found = {path: path.read_text() for path in present}
    stale = [str(path.relative_to(ROOT)) for path in found | expected if found.get(path) != expected.get(path)]
    assert not stale, "run `make generate`"


def test_every_dependency_is_pinned():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pinned = [Requirement(line) for line in lines if not line.startswith("#")]
    versions = {pin.name: next(iter(pin.specifier)).version for pin in pinned}
    project = PYPROJECT["project"]
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        version = versions.get(canonicalize_name(wanted.name))
        assert version, f"{wanted} is not pinned: run `make lock`"
        assert version in wanted.specifier, f"{wanted} is pinned to {version}: run `make lock`"


def test_the_chart_has_the_projects_version():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == PYPROJECT["project"]["version"]


def test_the_source_folder_does_not_shadow_the_standard_operator_module():
    assert not (ROOT / "operator/__init__.py").exists()
