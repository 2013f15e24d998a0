"""A later round may retire an earlier round's test, but only one that its new requirement really breaks."""

import ast

from terminal_universe.api.documents import Task
from terminal_universe.api.verifier import TestReport, Verifier
from terminal_universe.stages.check import run_files
from terminal_universe.stages.stage import Stage

Rounds = dict[int, Verifier]


def prefixed(rounds: Rounds) -> dict[str, Verifier]:
    return {f"round{number}::": verifier for number, verifier in rounds.items()}


def without(earlier: Rounds, retired: list[str]) -> Rounds:
    """A retired test is cut out of its file, since it might now hang or harm the others."""
    kept = {}
    for number, verifier in earlier.items():
        gone = {name.removeprefix(f"round{number}::") for name in retired if name.startswith(f"round{number}::")}
        new, preserved = (
            [name for name in names if name not in gone] for names in (verifier.new_tests, verifier.preserved_tests)
        )
        if not gone:
            kept[number] = verifier
        elif new or preserved:
            tree = ast.parse(verifier.source)
            tree.body = [node for node in tree.body if getattr(node, "name", "") not in gone]
            cut = {"source": ast.unparse(tree), "new_tests": new, "preserved_tests": preserved}
            kept[number] = verifier.model_copy(update=cut)
    return kept


async def retirement_faults(
    stage: Stage, task: Task, verifier: Verifier, earlier: Rounds, retired: list[str], solution: str
) -> list[str]:
    """`solution` is the snapshot of the author's own attempt, which is the evidence."""
    whole, _ = await run_files(stage, task.workspace, prefixed(earlier), solution)
    if unknown := [name for name in retired if name not in whole.tests]:
        return [f"There is no earlier test {name}." for name in unknown]
    left, faults = await run_files(
        stage, task.workspace, {"": verifier} | prefixed(without(earlier, retired)), solution
    )
    if faults:
        return [
            "To retire tests, leave a solution in your sandbox that passes yours and all that stay.",
            *_not_passed(left),
        ]
    return [
        f"{name} still passes on your solution, so it stays."
        for name in retired
        if whole.tests[name].outcome == "passed"
    ]


def _not_passed(report: TestReport) -> list[str]:
    lines = [
        f"{name}: {test.outcome}: {test.detail[:300]}"
        for name, test in report.tests.items()
        if test.outcome != "passed"
    ]
    return [*filter(None, [report.problem]), *lines]
