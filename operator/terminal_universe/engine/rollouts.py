"""A Rollout: the solver and a Verification of what it left, once or round after round."""

from dataclasses import dataclass
from functools import partial

from terminal_universe.api.documents import Solution, Task, Transcript
from terminal_universe.api.endings import Ending, one_line
from terminal_universe.api.rollout import Rollout, Round, Style
from terminal_universe.api.synthesis_task import SynthesisTask
from terminal_universe.api.verification import VerificationSpec, VerificationStatus
from terminal_universe.api.verifier import TestReport
from terminal_universe.engine.job import Ended, Job
from terminal_universe.engine.verifications import require, require_red, verify
from terminal_universe.stages.author import write_verifier
from terminal_universe.stages.follow_up import draw_style, follow_up
from terminal_universe.stages.solve import solve

ROUNDS_TO_KEEP = 2
UNVERIFIED = Ending(outcome="Completed", reason="Unverified", message="the task has no verifier")


@dataclass(frozen=True)
class _Played:
    task: Task
    digest: str
    ending: Ending
    solution: Solution | None
    tested: VerificationStatus


async def reconcile(job: Job[Rollout]) -> Ending:
    spec, status = job.resource.spec, job.resource.status
    digest = await job.input(spec.task_digest, SynthesisTask, spec.task, lambda it: it.status.task)
    await job.begin()
    task = await job.store.load(Task, digest)
    status.task, status.mode = digest, task.mode
    # It becomes a metric's label, so it must be one that we know.
    status.model = next((name for name in _candidates(job) if name in job.services.models), None)
    status.turns, status.prompt_tokens, status.completion_tokens = 0, 0, 0
    first = await _play(job, digest, 1, None)
    _keep(job, first)
    ending = await _session(job, first) if task.follow_ups else first.ending
    # A task audits only its own rollouts, and only their first round.
    if (
        ending.outcome == "Passed"
        and task.repeats > 1
        and (task.follow_ups or not job.resource.metadata.owner_references)
    ):
        await job.report("VerifyingAgain")
        again = VerificationSpec(
            task=spec.task, task_digest=status.verified_task, snapshot=status.snapshot, runs=task.repeats
        )
        await require(job, "again", again, "VerifierFlaky")
    return ending


def _candidates(job: Job[Rollout]) -> list[str | None]:
    spec, status = job.resource.spec, job.resource.status
    return [spec.model] if spec.model else [status.model, *(job.settings.teachers() if job.settings.models else [])]


async def _play(job: Job[Rollout], digest: str, number: int, earlier: Transcript | None) -> _Played:
    spec, status = job.resource.spec, job.resource.status
    task = await job.store.load(Task, digest)
    work = partial(solve, task=task, model_name=status.model or spec.model or "", limits=spec.limits, earlier=earlier)
    solved = await job.stage("solve", work, number if number > 1 else "")
    solution = await job.store.load(Solution, solved.output) if solved.output else None
    status.model = solution.model if solution else status.model
    status.turns = (status.turns or 0) + (solution.turns if solution else 0)
    status.prompt_tokens = (status.prompt_tokens or 0) + solved.usage.prompt_tokens
    status.completion_tokens = (status.completion_tokens or 0) + solved.usage.completion_tokens
    if solved.ending.outcome in ("Errored", "Rejected"):
        raise Ended(solved.ending)
    if not (solution and solution.snapshot and task.verifier):
        return _Played(
            task, digest, UNVERIFIED if solved.ending.succeeded else solved.ending, solution, VerificationStatus()
        )
    await job.report("Verifying")
    passing = VerificationSpec(task=spec.task, task_digest=digest, snapshot=solution.snapshot)
    tested = (await verify(job, f"verify{number}" if number > 1 else "verify", passing)).status
    assert tested.ending, "a finished child has an ending"
    return _Played(task, digest, tested.ending, solution, tested)


def _keep(job: Job[Rollout], played: _Played) -> None:
    """A transcript holds all earlier rounds, so keeping the last one that passed trims the failures after it."""
    status, solution = job.resource.status, played.solution
    status.report = played.tested.report
    if solution:
        status.transcript, status.snapshot = solution.transcript, solution.snapshot
        status.stop_reason = solution.stop_reason


async def _session(job: Job[Rollout], played: _Played) -> Ending:
    rounds = job.resource.status.rounds = [_round("First", played)]
    if not played.ending.succeeded:
        return played.ending
    cut_short = None
    try:
        for number in range(2, played.task.follow_ups + 2):
            style = draw_style(job.resource.metadata.name, number, passed=played.ending.succeeded)
            if not (following := await _next_round(job, played, style, number)):
                break
            played = following
            rounds.append(_round(style, played))
            if played.ending.succeeded:
                _keep(job, played)
    except Ended as ended:
        if not ended.ending.final:
            raise
        cut_short = ended.ending  # no fit round could be made, and those before it still stand

    passed = sum(each.outcome == "Passed" for each in rounds)
    message = f"{passed} of {len(rounds)} rounds passed" + (
        f"; then {cut_short.reason}: {cut_short.message}" if cut_short else ""
    )
    if passed >= ROUNDS_TO_KEEP:
        return Ending(outcome="Passed", reason="RoundsPassed", message=one_line(message))
    # The solver has not failed unless it had a second round, and every chance to repair it.
    return Ending(
        outcome="Failed" if len(rounds) > 1 and not cut_short else "Rejected",
        reason="TooFewRounds",
        message=one_line(message),
    )


async def _next_round(job: Job[Rollout], last: _Played, style: Style, number: int) -> _Played | None:
    """None if the solver cannot go on, or the user does not want to."""
    if not (last.solution and last.solution.snapshot and last.tested.report):
        return None
    transcript = await job.store.load(Transcript, last.solution.transcript)
    report = await job.store.load(TestReport, last.tested.report)
    ask = partial(follow_up, last=last.task, snapshot=last.solution.snapshot, transcript=transcript, report=report)
    asked = await job.stage("follow-up", partial(ask, style=style, number=number), number)
    if not asked.ending.succeeded:
        raise Ended(asked.ending)
    if not (digest := asked.output):
        return None
    if style != "Fix":
        task = await job.store.load(Task, digest)
        digest = await job.output("verifier", partial(write_verifier, task=task), number)
        await require_red(job, f"red{number}", job.resource.spec.task, digest, task.repeats)
    return await _play(job, digest, number, transcript)


def _round(style: Style, played: _Played) -> Round:
    return Round(
        style=style,
        outcome="Passed" if played.ending.succeeded else "Failed",
        tests=played.tested.tests,
        tests_passed=played.tested.tests_passed,
        task=played.digest,
        snapshot=played.solution.snapshot if played.solution else None,
    )
