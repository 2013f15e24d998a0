"""Tells a deadline, which any test of a service needs, from an outcome that depends on the time."""

import ast
import collections
import re
from collections.abc import Iterator

from terminal_universe.stages.verifier_source import Function, VerifierSource

_READS_CLOCK = re.compile(
    r"time\.(time|monotonic|perf_counter|process_time|clock_gettime)(_ns)?|datetime\.date(time)?\.(now|utcnow|today)"
)
# These read the clock when they get fewer arguments than this.
_DEFAULTS_TO_NOW = {"time.localtime": 1, "time.gmtime": 1, "time.ctime": 1, "time.asctime": 1, "time.strftime": 2}
_WAITS_OR_TELLS = re.compile(r"print|pytest\.fail|.*\.(sleep|settimeout|wait|select|poll|communicate)")


def clock_uses(source: VerifierSource) -> Iterator[ast.AST]:
    """Follows each reading of the clock through variables and return values, to the uses that are not a wait."""
    loads: dict[tuple[str, ast.AST], list[ast.AST]] = collections.defaultdict(list)
    for top in source.tree.body:
        for node in ast.walk(top):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                loads[node.id, top].append(node)
                loads[node.id, source.tree].append(node)
    helpers = {node.name for node in source.nodes if isinstance(node, Function)}
    pending: list[ast.AST] = [call for call in source.calls if _reads_clock(source.name(call.func), call)]
    while pending:
        use = pending.pop()
        if _is_waiting(source, use, helpers):
            continue
        holder = _holder(source, use)
        if holder is None:
            yield use
        else:
            pending += loads.pop(holder, [])


def _reads_clock(name: str, call: ast.Call) -> bool:
    return bool(_READS_CLOCK.fullmatch(name)) or len(call.args) < _DEFAULTS_TO_NOW.get(name, 0)


def _is_waiting(source: VerifierSource, use: ast.AST, helpers: set[str]) -> bool:
    child = use
    is_plain = True  # Still a number, and not yet part of a text or a list.
    for node in source.ancestors(use):
        match node:
            case ast.keyword(arg="timeout" | "deadline") | ast.Raise() | ast.While():
                return True
            case ast.Assert() if child is node.msg:
                return True
            case ast.Call() if _WAITS_OR_TELLS.fullmatch(source.name(node.func)):
                return True
            case ast.Call(func=ast.Name(id=name)) if name in helpers and is_plain and child is not node.func:
                return True
            case ast.If() | ast.Assert():
                return any(_is_waiting_loop(source, outer) for outer in source.ancestors(node))
            case ast.stmt():
                return False
        is_plain = is_plain and isinstance(node, ast.BinOp | ast.keyword)
        child = node
    return False


def _is_waiting_loop(source: VerifierSource, node: ast.AST) -> bool:
    calls = (source.name(inner.func) for inner in ast.walk(node) if isinstance(inner, ast.Call))
    return isinstance(node, ast.While) or (
        isinstance(node, ast.For) and any(name.endswith(("sleep", "range")) for name in calls)
    )


def _holder(source: VerifierSource, use: ast.AST) -> tuple[str, ast.AST] | None:
    """The name that keeps the value, with the part of the file in which that name means it."""
    *_, top, module = ancestors = list(source.ancestors(use))
    match next(node for node in ancestors if isinstance(node, ast.stmt)):
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name, top if isinstance(top, Function | ast.ClassDef) else module
        case ast.Return():
            return next(node.name for node in ancestors if isinstance(node, Function)), module
    return None
