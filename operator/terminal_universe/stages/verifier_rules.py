"""The static rules of a verifier. They look at its syntax tree, so source in strings for a subprocess is free."""

import ast
import collections
import ipaddress
import posixpath
import re
import sys
import warnings
from collections.abc import Iterator

from terminal_universe.api.verifier import Verifier
from terminal_universe.runner.bundle import LEFT_OUT
from terminal_universe.sandbox.protocol import WORKSPACE
from terminal_universe.stages.verifier_assertions import assertion_faults
from terminal_universe.stages.verifier_clock import clock_uses
from terminal_universe.stages.verifier_source import UNKNOWN, Function, VerifierSource, argument

MAX_TESTS = 18
MAX_CHARACTERS = 200_000

_SUBPROCESS = "Run the workspace's code in a subprocess, and check what it prints or writes."
# Each pattern matches a whole dotted name, or the start of one up to a dot.
_FORBIDDEN = {
    r"pytest\.(skip|xfail|importorskip|exit|mark\.(skip|skipif|xfail))": "lets a test end unjudged. Assert instead.",
    r"pytest\.(main|hookimpl|mark\.(?!(parametrize|usefixtures|filterwarnings)\b)\w+)|_pytest|conftest|unittest": (
        "is not available: a verifier is one file of plain pytest functions, with no conftest or plugins."
    ),
    r"eval|exec|__import__|__builtins__|builtins|importlib|imp|runpy|pkgutil|zipimport|site|code|codeop|doctest|pydoc"
    r"|pdb|timeit|trace|profile|cProfile|ctypes|_?pickle|marshal|shelve|multiprocessing|logging\.config"
    r"|sys\.(path|modules|meta_path|path_hooks)|os\.(fork|exec[lv]\w*)|.*\.(syspath_prepend|load_extension)": (
        f"could load code into the test runner. {_SUBPROCESS}"
    ),
    r"secrets|os\.(urandom|getrandom)|uuid\.uuid[14678]|random\.(?!Random\b)\w+": (
        "is random. Use fixed values, or random.Random with a fixed seed."
    ),
}
_CONNECTS = re.compile(
    r"urllib\.request\.(urlopen|urlretrieve|Request)|http\.client\.HTTPS?Connection|smtplib\.SMTP\w*|ftplib\.FTP\w*"
    r"|socket\.(create_connection|getaddrinfo|gethostbyname)|asyncio\.open_connection|xmlrpc\.client\.ServerProxy"
)
_HOST = re.compile(r"(?:\w+://(?:[^/@ ]*@)?)?(\[[^\]]*\]|[^/:? ]*)")
_DOWNLOAD = re.compile(r"\b(?:curl|wget|git (?:clone|fetch|pull))\b.*?\b(https?://\S+)")
_WRITING_METHODS = ("write_text", "write_bytes", "touch", "mkdir", "unlink", "rmdir", "chmod", "symlink_to", "rename")
# The positions of the arguments that name what is changed.
_WRITING_FUNCTIONS = {
    **{f"os.{name}": (0,) for name in ("remove", "unlink", "mkdir", "makedirs", "rmdir", "chmod", "truncate")},
    **{f"shutil.{name}": (1,) for name in ("copy", "copy2", "copyfile", "copytree")},
    **dict.fromkeys(("os.rename", "os.replace", "shutil.move"), (0, 1)),
    **dict.fromkeys(("os.link", "os.symlink"), (1,)),
    "shutil.rmtree": (0,),
}


def rule_faults(verifier: Verifier) -> list[str]:
    """Each rule that the verifier breaks, as a sentence for its author."""
    if len(verifier.source) > MAX_CHARACTERS:
        return [f"The file has {len(verifier.source)} characters. Keep it to {MAX_CHARACTERS}."]
    try:
        return list(dict.fromkeys(_faults(verifier, _parse(verifier.source))))
    except SyntaxError as error:
        return [f"Line {error.lineno or 1}: the file is not valid Python: {error.msg}."]
    except (ValueError, RecursionError, MemoryError) as error:
        return [f"The file cannot be read as Python: {error}."]


def defined_tests(text: str) -> list[str]:
    """None are found in a file that cannot be read. `rule_faults` says why."""
    try:
        return list(dict.fromkeys(test.name for test in _tests(_parse(text))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _parse(text: str) -> VerifierSource:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text.removeprefix("\ufeff"))
        compile(tree, "<verifier>", "exec", dont_inherit=True)  # Some errors, such as a stray return, only show here.
    return VerifierSource(tree)


def _faults(verifier: Verifier, source: VerifierSource) -> Iterator[str]:
    tests = _tests(source)
    yield from _listing_faults(verifier, [test.name for test in tests])
    yield from assertion_faults(source, tests, verifier.new_tests)
    rules = (_shapes, _imports, _names, _clock, _network, _writes)
    found = [(getattr(node, "lineno", 1), fault) for rule in rules for node, fault in rule(source)]
    yield from (f"Line {line}: {fault}" for line, fault in sorted(found))


def _tests(source: VerifierSource) -> list[Function]:
    return [node for node in source.tree.body if isinstance(node, Function) and _is_test(source, node)]


def _is_test(source: VerifierSource, function: Function) -> bool:
    decorators = (node.func if isinstance(node, ast.Call) else node for node in function.decorator_list)
    return function.name.startswith("test") and "pytest.fixture" not in map(source.name, decorators)


def _listing_faults(verifier: Verifier, defined: list[str]) -> Iterator[str]:
    listed = collections.Counter([*verifier.new_tests, *verifier.preserved_tests])
    if len(defined) > MAX_TESTS:
        yield f"The file has {len(defined)} tests. Keep the {MAX_TESTS} that matter most."
    if not verifier.new_tests:
        yield "No test is listed as new. At least one must check the behaviour that the task asks for."
    for name, count in collections.Counter(defined).items():
        if count > 1:
            yield f"{name} is defined {count} times, and only the last would run. Rename the others."
        if name not in listed:
            yield f"{name} is in neither list. List it as new or as preserved."
    for name, count in listed.items():
        if count > 1:
            yield f"{name} is listed {count} times. List it once, as new or as preserved."
        if name not in defined:
            yield f"{name} is listed, but no test function at the top level of the file has that name."


def _shapes(source: VerifierSource) -> Iterator[tuple[ast.AST, str]]:
    for node in source.nodes:
        match node:
            case ast.ClassDef(name=name) if name.startswith("Test") and _has_test_method(node):
                yield node, f"{name} is a class of tests. Write them as functions at the top level."
            case ast.AsyncFunctionDef(name=name) if node in source.tree.body and _is_test(source, node):
                yield node, f"{name} is async, which needs a plugin. Call asyncio.run in a plain function."
            case ast.FunctionDef(name=name) | ast.Name(id=name, ctx=ast.Store()) if (
                name == "pytest_plugins" or name.startswith(("pytest_runtest_", "pytest_collect", "pytest_configure"))
            ):
                yield node, f"{name} belongs to a conftest or a plugin, and a verifier has neither."


def _has_test_method(node: ast.ClassDef) -> bool:
    return any(isinstance(member, Function) and member.name.startswith("test") for member in node.body)


def _imports(source: VerifierSource) -> Iterator[tuple[ast.AST, str]]:
    for node, name, bound, _ in source.imports:
        package = name.partition(".")[0]
        if fault := _forbidden(name):
            yield node, fault
        elif bound == "*":
            yield node, f"import * hides what is used from {package}. Name each import."
        elif package != "pytest" and (package not in sys.stdlib_module_names or LEFT_OUT.fullmatch(package)):
            yield node, f"{name} is not in the runner, which has only pytest and the standard library. {_SUBPROCESS}"


def _names(source: VerifierSource) -> Iterator[tuple[ast.AST, str]]:
    for node in source.nodes:
        is_whole = isinstance(node, ast.Name | ast.Attribute) and not isinstance(source.parents[node], ast.Attribute)
        if is_whole and (fault := _forbidden(source.name(node))):
            yield node, fault
    for call in source.calls:
        if source.name(call.func) == "random.Random" and argument(call, 0, "x") is None:
            yield call, "random.Random() has no seed. Give it a fixed one."


def _forbidden(name: str) -> str:
    for pattern, reason in _FORBIDDEN.items():
        if match := re.match(rf"(?:{pattern})(?=\.|$)", name):
            return f"{match[0].lstrip('.')} {reason}"
    return ""


def _clock(source: VerifierSource) -> Iterator[tuple[ast.AST, str]]:
    for node in clock_uses(source):
        yield node, "the outcome depends on the clock. Use it only for the deadline of a waiting loop or a timeout."


def _network(source: VerifierSource) -> Iterator[tuple[ast.AST, str]]:
    for call in source.calls:
        name, first = source.name(call.func), next(iter(call.args), None)
        address = ""
        if _CONNECTS.fullmatch(name) or (name.endswith((".connect", ".connect_ex")) and isinstance(first, ast.Tuple)):
            address = source.text(first)
        elif download := _DOWNLOAD.search(source.text(first) if name.startswith(("subprocess.", "os.")) else ""):
            # Beside an address on loopback, another is data, such as a header.
            address = min(re.findall(r"https?://\S+", download.string), key=_leads_outside)
        if _leads_outside(address):
            yield call, f"{_host(address)} is outside the sandbox, which has no network. Start a service on 127.0.0.1."


def _host(address: str) -> str:
    return match[1] if (match := _HOST.match(address)) else ""


def _leads_outside(address: str) -> bool:
    return not address.startswith("data:") and _is_outside(_host(address).strip("[]"))


def _is_outside(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host not in ("", "localhost") and UNKNOWN not in host
    return not (address.is_loopback or address.is_unspecified)


def _writes(source: VerifierSource) -> Iterator[tuple[ast.AST, str]]:
    moves_elsewhere = any(source.name(call.func).endswith(".chdir") for call in source.calls)
    for call in source.calls:
        for path in map(source.text, _changed_by(source, call)):
            if path.startswith(UNKNOWN) or (moves_elsewhere and not path.startswith("/")):
                continue
            if f"{posixpath.normpath(posixpath.join(WORKSPACE, path))}/".startswith(f"{WORKSPACE}/"):
                yield call, f"the test changes {WORKSPACE}. Write under tmp_path, or work on a copy there."


def _changed_by(source: VerifierSource, call: ast.Call) -> list[ast.expr | None]:
    name = source.name(call.func)
    if name in _WRITING_FUNCTIONS:
        return [argument(call, position, "dst" if position else "path") for position in _WRITING_FUNCTIONS[name]]
    if name in ("open", "io.open"):
        return [argument(call, 0, "file")] if _is_writing(source.text(argument(call, 1, "mode"))) else []
    if isinstance(call.func, ast.Attribute):
        opens_to_write = call.func.attr == "open" and _is_writing(source.text(argument(call, 0, "mode")))
        if opens_to_write or call.func.attr in _WRITING_METHODS:
            return [call.func.value]
    return []


def _is_writing(mode: str) -> bool:
    return bool(re.fullmatch(r"[rbt]*[wax+][bt+]*", mode))
