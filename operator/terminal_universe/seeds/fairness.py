"""Whether a solver who reads only the request could pass the source agent's tests.

They are unfair if they use a name, or expect a text, that first appears in that agent's own solution. This reads
syntax and knows no types, so it errs towards dropping a task.
"""

import ast
import re
import warnings
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

SHORTEST_TEXT = 3
SHORTEST_EXCERPT = 6
SCRIPT = re.compile(r"[^/]+\.(py|sh)")
PROSE = (".md", ".rst", ".txt")
Function = ast.FunctionDef | ast.AsyncFunctionDef


class Versions(NamedTuple):
    before: str | None
    after: str


def changed_tests(file: Versions) -> set[str]:
    """The names of the test functions that are new or different."""
    old = {ast.dump(node) for node in ast.walk(_parse(file.before)) if isinstance(node, Function)}
    functions = (node for node in ast.walk(_parse(file.after)) if isinstance(node, Function))
    return {node.name for node in functions if node.name.startswith("test") and ast.dump(node) not in old}


def scratch_scripts(request: str, changed: dict[str, Versions], test_side: Collection[str]) -> list[str]:
    """New scripts at the project's top that nothing else names, such as one that reproduces a bug."""
    loose = {path for path, file in changed.items() if file.before is None and SCRIPT.fullmatch(path)} - set(test_side)
    rest = "\n".join([request, *(file.after for path, file in changed.items() if path not in loose)])
    return sorted(path for path in loose if not _holds(rest, PurePosixPath(path).stem))


def unstated(request: str, tests: dict[str, Versions], solution: dict[str, Versions]) -> list[str]:
    used, keywords, expected = set[str](), set[str](), set[str]()
    for file in tests.values():
        old, new = _parse(file.before), _parse(file.after)
        known = {ast.dump(node) for node in ast.walk(old) if isinstance(node, ast.stmt)}
        for node in _new_nodes(new, known):
            used.update(_uses(node))
            keywords.update([node.arg] if isinstance(node, ast.keyword) and node.arg else [])
        expected |= _texts(new) - _texts(old)
        if any(isinstance(node, ast.alias) and node.name == "*" for node in ast.walk(new)):
            used.update(node.id for node in _new_nodes(new, known) if isinstance(node, ast.Name))
    words, needed = set(re.findall(r"\w+", request)), set()
    for path, file in solution.items():
        before = file.before or ""
        if path.endswith(".py"):
            old, new = _parse(before), _parse(file.after)
            introduced = set(_definitions(new)) - set(_definitions(old))
            if file.before is None:
                place = PurePosixPath(path)
                introduced.add(("", place.parent.name if place.stem == "__init__" else place.stem, False))
            names = {name for _, name, parameter in introduced if name in (keywords if parameter else used)}
            needed |= {name for name in names - words if not name.startswith("__")}
            shared = _shared_texts(expected, _texts(new) - _texts(old))
        else:
            shared = set() if path.endswith(PROSE) else {text for text in expected if _holds(file.after, text)}
        needed |= {repr(text) for text in shared if text not in request and not _holds(before, text)}
    return sorted(needed)


def _parse(text: str | None) -> ast.Module:
    """Code that this Python cannot parse gives an empty module."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse((text or "").removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


def _new_nodes(node: ast.AST, known: set[str]) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not (isinstance(child, ast.stmt) and ast.dump(child) in known):
            yield child
            yield from _new_nodes(child, known)


def _uses(node: ast.AST) -> list[str]:
    match node:
        case ast.Attribute(attr=name) | ast.keyword(arg=str(name)):
            return [name]
        case ast.alias(name=name) | ast.ImportFrom(module=str(name)) | ast.Constant(value=str(name)):
            return name.split(".")  # a string may be for getattr or mock.patch
    return []


def _definitions(node: ast.AST, scope: str = "", local: bool = False) -> Iterator[tuple[str, str, bool]]:
    """What other code can reach: the scope, the name, and whether it is a parameter."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Function | ast.ClassDef) and not local:
            yield scope, child.name, False
            inner = f"{scope}.{child.name}"
            if isinstance(child, Function):
                yield from ((inner, each.arg, True) for each in child.args.args + child.args.kwonlyargs)
            yield from _definitions(child, inner, isinstance(child, Function))
            continue
        if isinstance(child, ast.Attribute) and isinstance(child.ctx, ast.Store):
            yield "attribute", child.attr, False
        elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store) and not local:
            yield scope, child.id, False
        yield from _definitions(child, scope, local)


def _texts(tree: ast.Module) -> set[str]:
    """String constants, less docstrings and the messages of assertions."""
    nodes = list(ast.walk(tree))
    remarks = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    remarks |= {id(part) for node in nodes if isinstance(node, ast.Assert) and node.msg for part in ast.walk(node.msg)}
    constants = (node.value for node in nodes if isinstance(node, ast.Constant) and id(node) not in remarks)
    texts = (value.strip() for value in constants if isinstance(value, str) and value != "__main__")
    return {text for text in texts if len(text) >= SHORTEST_TEXT and any(map(str.isalpha, text))}


def _shared_texts(expected: set[str], produced: set[str]) -> set[str]:
    whole = {text for text in produced if any(_holds(other, text) for other in expected)}
    excerpts = (text for text in expected if len(text) >= SHORTEST_EXCERPT)
    return whole | {text for text in excerpts if any(_holds(other, text) for other in produced)}


def _holds(text: str, part: str) -> bool:
    return part in text and bool(re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text))
