"""Runs pytest on source that exists only in memory, and reports each test function as it ends."""

import ast
import collections
import contextlib
import linecache
import os
import sys
import threading
import traceback
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from _pytest import runner
from _pytest.assertion.rewrite import rewrite_asserts

from terminal_universe.runner.channel import Channel
from terminal_universe.runner.watchdog import Watchdog

_FILE = "/test_verifier.py"
_UNUSED_PLUGINS = (
    "cacheprovider debugging doctest faulthandler junitxml logging pastebin setuponly setupplan stepwise subtests "
    "terminal threadexception unittest unraisableexception warnings"
)
_SEVERITY = ("passed", "skipped", "failed", "error")
_MESSAGE_CHARACTERS = 2000


class VerifierModule(pytest.Module):
    code: types.CodeType

    def _getobj(self) -> types.ModuleType:
        module = sys.modules[self.path.stem] = types.ModuleType(self.path.stem)
        module.__file__ = _FILE
        exec(self.code, vars(module))
        return module


class Session:
    """A pytest plugin. `enter_workspace` is called once all that needs no workspace is done."""

    def __init__(self, source: str, channel: Channel, watchdog: Watchdog, enter_workspace: Callable[[], None]) -> None:
        self._source = source
        self._channel = channel
        self._watchdog = watchdog
        self._enter_workspace = enter_workspace
        self._problem = ""
        self._cases_left: collections.Counter[str] = collections.Counter()
        self._results: dict[str, tuple[str, str]] = {}
        self._thread_failures: list[BaseException] = []

    def run(self) -> str:
        """Returns the problem of the run as a whole, if it had one."""
        # Subprocesses would inherit PYTEST_CURRENT_TEST, and learn from it which answer is wanted.
        runner._update_current_test_var = lambda item, when: None
        threading.excepthook = self._note_thread_failure
        arguments = ["-c", os.devnull, "--rootdir=/", "--noconftest", "--disable-plugin-autoload"]
        arguments += ["--assert=plain", "--capture=no", *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split())]
        status = pytest.main(arguments, plugins=[self])
        if self._problem or (status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) and not +self._cases_left):
            return self._problem
        return f"pytest stopped early, with status {int(status)}. {self._watchdog.take_output()}".strip()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        session.config.option.assertmode = "rewrite"  # Rewritten here, with no import hook.
        module = VerifierModule.from_parent(session, path=Path(_FILE))
        try:
            module.code = self._compile(session.config)
        except (SyntaxError, ValueError, RecursionError) as error:
            self._problem = f"The verifier could not be collected: {_describe(error)}"
        self._enter_workspace()
        session.items = [] if self._problem else list(session.genitems(module))
        if not session.items:
            self._problem = self._problem or "The verifier could not be collected: it has no test, or skips them all."
        session.testscollected = len(session.items)
        self._cases_left.update(_function_name(item.nodeid) for item in session.items)
        return True

    def _compile(self, config: pytest.Config) -> types.CodeType:
        source = self._source.removeprefix("\ufeff")
        linecache.cache[_FILE] = (len(source), None, [f"{line}\n" for line in source.split("\n")], _FILE)
        tree = ast.parse(source, _FILE)
        rewrite_asserts(tree, source.encode(), _FILE, config)
        return compile(tree, _FILE, "exec", dont_inherit=True)

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            self._problem = f"The verifier could not be collected: {_describe(call.excinfo.value)}"

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._channel.send("running", name=_function_name(nodeid))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport:
        """Judge by the exception alone. pytest's own report costs much more, and marks can change its outcome."""
        assert call.when != "collect"
        name = _function_name(item.nodeid)
        error = call.excinfo.value if call.excinfo else None
        if self._thread_failures:
            error, self._thread_failures = error or self._thread_failures[0], []
        outcome = _outcome(error, call.when)
        if name not in self._results or _SEVERITY.index(outcome) > _SEVERITY.index(self._results[name][0]):
            self._results[name] = (outcome, self._detail(item, error) if error else "")
        if call.when == "teardown":
            self._watchdog.take_output()
            self._cases_left[name] -= 1
            if not self._cases_left[name]:
                self._channel.send("result", name=name, outcome=self._results[name][0], detail=self._results[name][1])
        return pytest.TestReport(item.nodeid, (_FILE, 0, name), {}, "failed" if error else "passed", None, call.when)

    def _detail(self, item: pytest.Item, error: BaseException) -> str:
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()
        case = f"In case {_shortened(item.name)}: " if "[" in item.name else ""
        printed = self._watchdog.take_output()
        return case + _describe(error) + (f"\nPrinted:\n{printed}" if printed else "")

    def _note_thread_failure(self, failure: threading.ExceptHookArgs) -> None:
        if isinstance(failure.exc_value, AssertionError | pytest.fail.Exception):
            self._thread_failures.append(failure.exc_value)


def _function_name(nodeid: str) -> str:
    return nodeid.partition("::")[2].partition("[")[0]


def _outcome(error: BaseException | None, phase: str) -> str:
    if error is None:
        return "passed"
    if isinstance(error, pytest.skip.Exception | pytest.xfail.Exception):
        return "skipped"
    # A fixture that asserts, such as one that waits for a service, has judged the solution too.
    if isinstance(error, AssertionError | pytest.fail.Exception):
        return "failed"
    # No solution can mend a misspelt name, so it must not count as red.
    return "error" if phase != "call" or isinstance(error, NameError | ImportError) else "failed"


def _describe(error: BaseException) -> str:
    numbers = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == _FILE]
    places = [f"line {number}: {linecache.getline(_FILE, number).strip()[:200]}" for number in numbers[-3:]]
    message = f"{type(error).__name__}: {error}"
    if isinstance(error, pytest.FixtureLookupError):
        message = error.msg or f"There is no fixture {error.argname!r}."
    elif stderr := getattr(error, "stderr", None):
        message += f"\n{stderr.decode(errors='replace') if isinstance(stderr, bytes) else stderr}"
    return "\n".join([_shortened(message), *places])


def _shortened(text: str) -> str:
    half = _MESSAGE_CHARACTERS // 2
    text = text if len(text) <= _MESSAGE_CHARACTERS else f"{text[:half]}\n[...]\n{text[-half:]}"
    return text.encode(errors="replace").decode()
