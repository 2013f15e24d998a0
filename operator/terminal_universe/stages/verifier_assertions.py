"""Finds the tests that would pass whatever the solution does."""

import ast
import re
from collections.abc import Iterator

from terminal_universe.stages.verifier_source import Function, VerifierSource

_JUDGES = ("pytest.raises", "pytest.fail")
_CHECKS_STATUS = re.compile(r"subprocess\.check_(call|output)|.*\.check_returncode")
_STATUS = r"(.*\.returncode|.*\.wait\(.*\)|(subprocess\.call|os\.system)\(.*\)|rc|ret|(exit_?|return_?)?(code|status))"
_SUCCEEDED = re.compile(rf"{_STATUS} == 0|0 == {_STATUS}|not {_STATUS}")
_DID_NOT_SUCCEED = re.compile(rf"{_STATUS}( != 0)?")


def assertion_faults(source: VerifierSource, tests: list[Function], new_tests: list[str]) -> Iterator[str]:
    functions = [node for node in source.nodes if isinstance(node, Function)]
    checks = {node: kind for node in source.nodes if (kind := _check_at(source, node))}
    asserting = _reaching(functions, set(checks))
    for test in tests:
        if test.name not in asserting:
            yield f"{test.name} asserts nothing that a solution could get wrong."
    looking = _reaching(functions, {node for node, kind in checks.items() if kind == "behaviour"})
    if asserting.intersection(new_tests) and not looking.intersection(new_tests):
        yield (
            "The new tests check only that a process exits with 0, which code that exits on import does too. "
            "Let the subprocess print its results, and compare them in the test."
        )


def _check_at(source: VerifierSource, node: ast.AST) -> str:
    """What the node checks: "success" of a process, other "behaviour", or nothing."""
    if isinstance(node, ast.Assert) and not _is_always_true(node.test):
        if not isinstance(node.test, ast.Constant):
            is_status = not isinstance(node.test, ast.BoolOp) and _SUCCEEDED.fullmatch(ast.unparse(node.test))
            return "success" if is_status else "behaviour"
    elif isinstance(node, ast.Call) and source.name(node.func) not in _JUDGES:
        is_checked = any(given.arg == "check" and ast.unparse(given.value) == "True" for given in node.keywords)
        return "success" if is_checked or _CHECKS_STATUS.fullmatch(source.name(node.func)) else ""
    elif not isinstance(node, ast.Raise | ast.Call):
        return ""
    condition = next((outer.test for outer in source.ancestors(node) if isinstance(outer, ast.If)), None)
    return "success" if condition and _DID_NOT_SUCCEED.fullmatch(ast.unparse(condition)) else "behaviour"


def _is_always_true(test: ast.expr) -> bool:
    match test:
        case ast.Constant(value=value):
            return bool(value)
        case ast.Tuple(elts=[_, *_]):
            return True
        case ast.BoolOp(op=ast.Or()):
            return any(map(_is_always_true, test.values))
    return not any(isinstance(node, ast.Name) for node in ast.walk(test))


def _reaching(functions: list[Function], checks: set[ast.AST]) -> set[str]:
    """The functions that hold one of the checks, or name a helper or a fixture that does."""
    users: dict[str, set[str]] = {}
    pending = []
    for function in functions:
        for node in ast.walk(function):
            if node in checks:
                pending.append(function.name)
            match node:
                case ast.Name(id=name) | ast.Attribute(attr=name) | ast.arg(arg=name):
                    users.setdefault(name, set()).add(function.name)
    reached = set()
    while pending:
        reached.add(name := pending.pop())
        pending += users.pop(name, ())
    return reached
