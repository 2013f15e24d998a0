"""Reads a verifier's syntax tree: what a name stands for, and what text an expression holds."""

import ast
import collections
import posixpath
from collections.abc import Iterator

UNKNOWN = "\0"
"""In a text, stands for a part that is only known at run time."""
Function = ast.FunctionDef | ast.AsyncFunctionDef
_JOINS_PATHS = ("pathlib.Path", "pathlib.PosixPath", "os.path.join")
_LONGEST_TEXT = 4096


class VerifierSource:
    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.nodes = list(ast.walk(tree))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.calls = [node for node in self.nodes if isinstance(node, ast.Call)]
        self.imports = [(node, *names) for node in self.nodes for names in _imported(node)]
        """Each statement with a full name that it imports, the name that it binds, and what that one stands for."""
        self._aliases = {bound: meaning for _, _, bound, meaning in self.imports}
        self._bindings = collections.Counter(filter(None, map(_bound_name, self.nodes)))
        self._values = {
            node.targets[0].id: node.value
            for node in self.nodes
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
        }
        self._texts: dict[str, str] = {}

    def name(self, node: ast.AST) -> str:
        """The dotted name, through import aliases. What hangs on any other object starts with a dot."""
        if isinstance(node, ast.Attribute):
            return f"{self.name(node.value)}.{node.attr}"
        if isinstance(node, ast.Name):
            return self._aliases.get(node.id, "" if node.id in self._bindings else node.id)
        return ""

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def text(self, node: ast.AST | None) -> str:
        """The string or path that an expression gives. A list is joined with spaces, as a command would be."""
        match node:
            case ast.Constant(value=str(value)):
                text = value
            case ast.Name(id=name) if self._bindings[name] == 1 and name in self._values:
                if name not in self._texts:
                    self._texts[name] = UNKNOWN  # Ends a name that is defined by itself.
                    self._texts[name] = self.text(self._values[name])
                text = self._texts[name]
            case ast.FormattedValue(value=value_node):
                text = self.text(value_node)
            case ast.JoinedStr(values=parts):
                text = "".join(map(self.text, parts))
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                text = " ".join(map(self.text, parts))
            case ast.BinOp(op=ast.Add()):
                text = self.text(node.left) + self.text(node.right)
            case ast.BinOp(op=ast.Div()):
                text = posixpath.join(self.text(node.left), self.text(node.right))
            case ast.Call(args=[_, *_]) if self.name(node.func) in (*_JOINS_PATHS, "str"):
                text = posixpath.join(*map(self.text, node.args))
            case _:
                text = UNKNOWN
        return text[:_LONGEST_TEXT]


def argument(call: ast.Call, position: int, keyword: str) -> ast.expr | None:
    if position < len(call.args):
        return call.args[position]
    return next((given.value for given in call.keywords if given.arg == keyword), None)


def _imported(node: ast.AST) -> Iterator[tuple[str, str, str]]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            yield alias.name, alias.asname or top, alias.name if alias.asname else top
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            full = f"{'.' * node.level}{node.module or ''}.{alias.name}"
            yield full, alias.asname or alias.name, full


def _bound_name(node: ast.AST) -> str:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.FunctionDef(name=name):
            return name
        case ast.ExceptHandler(name=str(name)):
            return name
    return ""
