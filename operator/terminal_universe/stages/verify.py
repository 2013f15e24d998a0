"""Runs a verifier on a snapshot, and reads the report. docs/verifiers.md says why a solution cannot forge one."""

import asyncio
import contextlib
import json
import secrets
from typing import Any, Literal

from terminal_universe.api.verifier import TestReport, TestResult, Verifier
from terminal_universe.errors import InfrastructureError, SetupError
from terminal_universe.runner import bundle, program
from terminal_universe.runner.channel import signature
from terminal_universe.sandbox.protocol import RUNNER, WORKSPACE, Sandbox, SandboxBroken, SandboxLost, Stream

START_SECONDS = 120
GRACE_SECONDS = 30
"""The runner keeps the time itself. This much later, it has been stopped or the stream has stalled."""
_REPORT_BYTES = 16 * 2**20
_MISSING = TestResult(outcome="missing")

How = Literal["whole", "until_failure", "silent"]
"""In a `silent` run every subprocess exits with 0 at once. It stops at the first new test that notices."""


async def run_verifier(sandbox: Sandbox, verifier: Verifier, snapshot: str, how: How = "whole") -> TestReport:
    """`sandbox` must be fresh, with the runner and no network, and is of no use afterwards.

    Whatever the solution does to the run ends in a report. An exception is never the solution's doing.
    """
    report = TestReport(tests=dict.fromkeys(_named(verifier), _MISSING))
    async with contextlib.AsyncExitStack() as stack:
        runner = await _start_runner(stack, sandbox, verifier, how)
        try:
            await sandbox.restore(snapshot)
            await _follow(runner, sandbox, verifier, report, how)
        except SandboxBroken as error:
            report.problem = f"The solution ruined its sandbox: {error}"
        # The report is whole, so nothing that happens to the sandbox from here on matters.
        with contextlib.suppress(SandboxBroken, SandboxLost):
            await stack.aclose()
    return report


def failures(verifier: Verifier, report: TestReport) -> list[str]:
    """Why this is not a pass. Empty only if the run had no problem and every named test ran and passed."""
    faults = _run_faults(report)
    if not _named(verifier):
        faults.append("The verifier names no test.")
    results = {name: report.tests.get(name, _MISSING) for name in _named(verifier)}
    return faults + [_sentence(name, result) for name, result in results.items() if result.outcome != "passed"]


def red_check_faults(verifier: Verifier, report: TestReport) -> list[str]:
    """What a run on the initial workspace shows to be wrong with the verifier."""
    faults = _run_faults(report)
    if not verifier.new_tests:
        faults.append("The verifier names no new test, so doing nothing would pass.")
    for name in verifier.new_tests:
        result = report.tests.get(name, _MISSING)
        if result.outcome == "passed":
            faults.append(
                f"The new test {name} already passes on the initial workspace. "
                "Make it check what the task adds, or list it as preserved."
            )
        elif result.outcome != "failed":
            advice = "A new test must run and fail on the initial workspace; a fixture fails by assert or pytest.fail."
            faults.append(f"{advice} {_sentence(name, result)}")
    for name in verifier.preserved_tests:
        if (result := report.tests.get(name, _MISSING)).outcome != "passed":
            advice = "A preserved test must pass on the initial workspace; mend it, or list it as new."
            faults.append(f"{advice} {_sentence(name, result)}")
    return faults


def _named(verifier: Verifier) -> list[str]:
    return [*verifier.new_tests, *verifier.preserved_tests]


def _run_faults(report: TestReport) -> list[str]:
    return [report.problem] if report.problem else []


def _sentence(name: str, result: TestResult) -> str:
    what = {"failed": "failed", "error": "had an error", "skipped": "was skipped", "missing": "did not run to its end"}
    return f"{name} {what[result.outcome]}" + (f": {result.detail}" if result.detail else ".")


class _Silenced(Exception):
    """The runner will say no more that can be believed."""


class _Runner:
    """Our end of `runner.channel`."""

    def __init__(self, stream: Stream) -> None:
        self.key = secrets.token_hex(32)
        self.stream = stream
        self.unread = bytearray()
        self._messages = 0
        self._bytes = 0

    async def receive(self) -> dict[str, Any]:
        while (end := self.unread.find(b"\n")) < 0:
            if not (chunk := await self.stream.receive()):
                raise _Silenced("The runner was killed.")
            self.unread += chunk
            self._bytes += len(chunk)
            if self._bytes > _REPORT_BYTES:
                raise _Silenced(f"The report passed {_REPORT_BYTES} bytes.")
        claimed, _, body = bytes(self.unread[:end]).partition(b" ")
        if not secrets.compare_digest(claimed, signature(self.key, self._messages, body)):
            raise _Silenced("Something other than the runner wrote to its report.")
        del self.unread[: end + 1]
        self._messages += 1
        message: dict[str, Any] = json.loads(body)
        return message

    async def answer(self) -> None:
        await self.stream.send(b"\n")


async def _start_runner(stack: contextlib.AsyncExitStack, sandbox: Sandbox, verifier: Verifier, how: How) -> _Runner:
    """Returns once the runner is sealed. Until then a restore could put the solution's code into its start."""
    try:
        async with asyncio.timeout(START_SECONDS):
            runner = _Runner(await stack.enter_async_context(sandbox.spawn(bundle.command(RUNNER, program.BOOTSTRAP))))
            order = {
                "modules": program.modules(),
                "key": runner.key,
                "root": RUNNER,
                "workspace": WORKSPACE,
                "source": verifier.source,
                "timeout_seconds": verifier.timeout_seconds,
                "silent": how == "silent",
            }
            await runner.stream.send(json.dumps(order).encode() + b"\n")
            message = await _first_message(runner)
    except TimeoutError:
        raise InfrastructureError("RunnerFailed", f"The test runner did not start in {START_SECONDS} s.") from None
    except SandboxBroken as error:
        raise InfrastructureError("RunnerFailed", f"The test runner did not start: {error}") from error
    if message["kind"] == "unsafe":
        raise SetupError("UnsafeSandbox", f"Tests cannot be trusted here: {message['problem']}.")
    return runner


async def _first_message(runner: _Runner) -> dict[str, Any]:
    try:
        return await runner.receive()
    except _Silenced:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(1):  # The cause is on a traceback's last line.
                while len(runner.unread) < _REPORT_BYTES and (chunk := await runner.stream.receive()):
                    runner.unread += chunk
        said = runner.unread[-1000:].decode(errors="replace").strip() or "is it in the image, for this processor?"
        raise InfrastructureError("RunnerFailed", f"The test runner at {RUNNER} did not start: {said}") from None


async def _follow(runner: _Runner, sandbox: Sandbox, verifier: Verifier, report: TestReport, how: How) -> None:
    """Start the tests, and fill `report` as they end."""
    running = ""
    try:
        async with asyncio.timeout(verifier.timeout_seconds + GRACE_SECONDS):
            await runner.answer()
            while (message := await runner.receive())["kind"] in ("running", "result"):
                running = message["name"] if message["kind"] == "running" else ""
                if message["kind"] == "result":
                    report.tests[message["name"]] = TestResult(outcome=message["outcome"], detail=message["detail"])
                    counts = how == "until_failure" or (how == "silent" and message["name"] in verifier.new_tests)
                    if counts and message["outcome"] != "passed":
                        return
    except _Silenced as error:
        report.problem = str(error)
    except TimeoutError:
        # A sandbox that is out of reach looks the same from here. If that is the cause, this raises.
        await sandbox.script(":", timeout_seconds=5)
        report.problem = f"The tests timed out after {verifier.timeout_seconds} s."
    else:
        if message["kind"] == "crashed":
            raise InfrastructureError("RunnerFailed", f"The test runner failed: {message['problem']}")
        report.problem = message["problem"]
        with contextlib.suppress(SandboxBroken, SandboxLost):
            await runner.answer()
    if running and report.problem:
        report.problem += f" {running} was running."
