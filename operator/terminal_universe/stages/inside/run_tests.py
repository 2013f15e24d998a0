"""Runs in a sandbox, on the project's own Python, 3.7 or newer: python -c THIS REPORT ORDER.

With an empty order it reports what would run the tests. Otherwise it runs them, and reports each one's outcome.
"""

from __future__ import annotations

import sys

sys.path[:] = filter(None, sys.path)  # until the runner is loaded, nothing in the project can stand in for it

import json
import os
import unittest
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

DETAIL_CHARACTERS = 600
tests: dict[str, dict[str, str]] = {}
broken_files: dict[str, str] = {}


def note(name: str, outcome: str, detail: object = "") -> None:
    if tests.get(name, {}).get("outcome") in (None, "passed") or outcome == "failed":
        tests[name] = {"outcome": outcome, "detail": str(detail)[-DETAIL_CHARACTERS:]}


class Plugin:
    def __init__(self) -> None:
        self.called: set[str] = set()

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            broken_files[report.nodeid.split("::")[0]] = str(report.longrepr)[-DETAIL_CHARACTERS:]

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.skipped or hasattr(report, "wasxfail"):
            note(report.nodeid, "skipped")
        elif report.failed:
            note(report.nodeid, "failed", report.longrepr)
        elif report.when == "call":
            self.called.add(report.nodeid)
        elif report.when == "teardown" and report.nodeid in self.called:
            note(report.nodeid, "passed")


def run_pytest(files: list[str], plugins: list[str]) -> None:
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    pytest, root = import_module("pytest"), str(Path.cwd())
    sys.path.insert(0, root)
    options = [f"--rootdir={root}", f"--confcutdir={root}", "--continue-on-collection-errors", "--maxfail=0"]
    named = [word for plugin in plugins for word in ("-p", plugin)]
    pytest.main([*options, *named, *(f"{root}/{file}" for file in files)], [Plugin()])


class Result(unittest.TestResult):
    def __init__(self, file: str) -> None:
        super().__init__()
        self.file = file

    def name(self, test: Any) -> str:
        return "::".join([self.file, *getattr(test, "test_case", test).id().split(".")[-2:]])

    def addSuccess(self, test: Any) -> None:
        note(self.name(test), "passed")

    def addSkip(self, test: Any, reason: str) -> None:
        note(self.name(test), "skipped")


def run_unittest(file: str) -> None:
    top = Path.cwd().joinpath(file).parent
    while top.joinpath("__init__.py").exists() and top != top.parent:
        top = top.parent
    sys.path[:0] = [str(top), str(Path.cwd())]
    name, result = ".".join(Path.cwd().joinpath(file).relative_to(top).with_suffix("").parts), Result(file)
    try:
        sys.modules.pop(name, None)
        unittest.defaultTestLoader.loadTestsFromModule(import_module(name)).run(result)
    except (Exception, SystemExit) as error:
        broken_files[file] = repr(error)[-DETAIL_CHARACTERS:]
    for test, trace in result.errors + result.failures:
        if isinstance(test, unittest.TestCase):
            note(result.name(test), "failed", trace)
        else:  # the set-up of a class or a module
            broken_files[file] = trace[-DETAIL_CHARACTERS:]


def installed_plugins() -> list[str]:
    for module in ("importlib.metadata", "importlib_metadata"):
        with suppress(ImportError):
            points = [point for package in import_module(module).distributions() for point in package.entry_points]
            return sorted({point.name for point in points if point.group == "pytest11"})
    return []


def main() -> None:
    path, order = Path(sys.argv[1]), json.loads(sys.argv[2])
    del sys.argv[1:]
    report: dict[str, Any] = {"tests": tests, "broken": broken_files}
    if not order:
        report = {"runner": "pytest" if find_spec("pytest") else "unittest", "plugins": installed_plugins()}
    elif order["runner"] == "pytest":
        run_pytest(order["files"], order["plugins"])
    else:
        for file in order["files"]:
            run_unittest(file)
    path.write_text(json.dumps(report))
    os._exit(0)  # a thread that a test left would keep the process alive


main()
