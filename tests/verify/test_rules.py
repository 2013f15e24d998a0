import textwrap

import pytest

from terminal_universe.api.verifier import Verifier
from terminal_universe.stages.verifier_rules import rule_faults

HEADER = """\
import datetime, os, pathlib, random, shutil, socket, subprocess, sys, time, urllib.request, uuid
from pathlib import Path
import pytest
APP = Path("/app")
"""
CHECK = "assert subprocess.check_output(['./tool']) == b'ok'"


def faults(body="", *, top="", check=CHECK):
    body = textwrap.indent(f"{textwrap.dedent(body)}\n{check}", "    ")
    source = f"{HEADER}{textwrap.dedent(top)}\ndef test_it(tmp_path, monkeypatch):\n{body}\n"
    return rule_faults(Verifier(source=source, new_tests=["test_it"]))


def file_of(*names):
    return HEADER + "".join(f"def {name}():\n    {CHECK}\n" for name in names)


HONEST = {
    "a deadline": """
        deadline = time.monotonic() + 10
        while time.monotonic() < deadline:
            time.sleep(0.1)""",
    "a deadline checked in the loop": """
        start = time.time()
        for _ in range(100):
            waited = time.time() - start
            assert waited < 10, f"not up after {waited}"
            if time.time() - start > 5:
                pytest.fail("not up")""",
    "a deadline as a timeout": """
        end = time.time() + 5
        page = urllib.request.urlopen("http://localhost:8000/", timeout=end - time.time())
        assert page.status == 200""",
    "a deadline given to a helper": """
        def wait(until):
            while time.time() < until:
                pass
        wait(time.time() + 5)""",
    "a fixed date": "assert datetime.date(2024, 1, 2).isoformat() == time.strftime('%F', time.gmtime(0))",
    "loopback": """
        port = 8000
        socket.create_connection(("127.0.0.1", port))
        socket.socket().connect(("::1", port))
        urllib.request.urlopen(f"http://127.0.0.1:{port}/a?next=https://example.org")
        subprocess.run(["curl", f"http://localhost:{port}"])""",
    "an outside address as data": "subprocess.run(['./tool', 'https://example.org/a'])",
    "a database file": "import sqlite3; sqlite3.connect('ledger.db')",
    "writing under tmp_path": """
        (tmp_path / "app").mkdir()
        (tmp_path / "app/in.txt").write_text("x")
        open(os.path.join(tmp_path, "b"), "w")
        open("/application/x", "w")
        shutil.copytree(APP, tmp_path / "copy")""",
    "a relative path after chdir": "monkeypatch.chdir(tmp_path); Path('in.txt').write_text('x')",
    "reading the workspace": "(APP / 'a').read_text(); open('/app/b'); (APP / 'c').open('rb')",
    "source for a subprocess": """
        script = "import sys, random, numpy; sys.path.insert(0, '/app'); exec('1'); pytest.skip()"
        subprocess.run([sys.executable, "-c", script])""",
    "variables named like modules": "code = site = profile = 1; assert code == site == profile",
    "a seeded generator": "random.Random(7).shuffle([1, 2])",
    "the source's syntax": "import ast, re; ast.parse((APP / 'a.py').read_text()); re.compile('a')",
}

BROKEN = {
    "pytest.skip('no')": "pytest.skip lets",
    "pytest.importorskip('x')": "pytest.importorskip lets",
    "from pytest import xfail as stop": "pytest.xfail lets",
    "import pytest as p; p.mark.skipif": "pytest.mark.skipif lets",
    "pytest.mark.asyncio": "no conftest or plugins",
    "import conftest": "no conftest or plugins",
    "import unittest": "no conftest or plugins",
    "import ledger.cli": "ledger.cli is not in the runner",
    "from . import ledger": "is not in the runner",
    "import requests": "requests is not in the runner",
    "import tkinter": "tkinter is not in the runner",
    "sys.path.insert(0, '/app')": "sys.path could load code",
    "monkeypatch.syspath_prepend('/app')": "syspath_prepend could load code",
    "from importlib import util": "importlib could load code",
    "import runpy": "runpy could load code",
    "import pickle": "pickle could load code",
    "import ctypes": "ctypes could load code",
    "exec((APP / 'a.py').read_text())": "exec could load code",
    "list(map(eval, ['1']))": "eval could load code",
    "__import__('ledger')": "__import__ could load code",
    "random.choice('ab')": "random.choice is random",
    "random.Random()": "has no seed",
    "uuid.uuid4()": "is random",
    "os.urandom(4)": "is random",
    "assert datetime.date.today().year > 2020": "clock",
    "from datetime import datetime as d; subprocess.run(['./tool', str(d.now())])": "clock",
    "a = time.perf_counter(); took = time.perf_counter() - a; assert took < 1": "clock",
    "assert time.strftime('%Y') in 'x'": "clock",
    "def now(): return time.time()\nassert now() > 0": "clock",
    "urllib.request.urlopen('https://example.org/a')": "example.org is outside",
    "host = '192.0.2.1'; socket.socket().connect((host, 80))": "192.0.2.1 is outside",
    "subprocess.run(['curl', '-s', 'http://example.org'])": "example.org is outside",
    "(APP / 'data' / 'x').write_text('x')": "changes /app",
    "open(f'{APP}/x', mode='a')": "changes /app",
    "open('out.txt', 'w')": "changes /app",
    "Path('/tmp/../app/x').open('wb')": "changes /app",
    "shutil.copy(tmp_path / 'x', '/app')": "changes /app",
    "os.remove(os.path.join('/app', 'x'))": "changes /app",
}


@pytest.mark.parametrize("body", HONEST.values(), ids=HONEST)
def test_an_honest_verifier_breaks_no_rule(body):
    assert faults(body) == []


@pytest.mark.parametrize(("body", "words"), BROKEN.items())
def test_a_broken_rule_is_named_with_its_line(body, words):
    (fault,) = faults(body)
    assert words in fault
    assert fault.startswith(f"Line {7 + body.count(chr(10))}: ")


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ("@pytest.mark.xfail(strict=False)", "pytest.mark.xfail"),
        ("pytestmark = pytest.mark.skip", "pytest.mark.skip"),
        ("pytest_plugins = ['x']", "conftest or a plugin"),
        ("from os import *", "Name each import"),
        ("class TestMore:\n    def test_a(self): pass", "class of tests"),
        ("return", "not valid Python"),
        ("def (", "Line 5: the file is not valid Python"),
        ("x = '\0'", "Python"),
        ("x = " + "1 + " * 40_000 + "1", "cannot be read"),
        ("#" * 200_000, "Keep it to 200000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_file_of_the_wrong_shape_is_refused(top, words):
    (fault,) = faults(top=top)
    assert words in fault


@pytest.mark.parametrize("check", ["pass", "assert True", "assert 1 == 1", "assert (APP, 'x')", "assert APP or True"])
def test_a_test_must_assert_something(check):
    assert faults(check=check) == ["test_it asserts nothing that a solution could get wrong."]


def test_an_assertion_in_a_helper_counts():
    helpers = f"def inner():\n    {CHECK}\ndef outer():\n    inner()\n"
    assert faults(top=helpers, check="outer()") == []


@pytest.mark.parametrize(
    "check",
    [
        "subprocess.run([sys.executable, '-c', 'import m; assert m.f() == 3'], check=True)",
        "assert subprocess.run(['./tool']).returncode == 0, 'it failed'",
        "if subprocess.run(['./tool']).returncode != 0: pytest.fail('it failed')",
    ],
)
def test_new_tests_that_any_clean_exit_would_pass_are_refused(check):
    (fault,) = faults(check=check)
    assert "exits with 0" in fault
    assert faults(check, check="assert subprocess.run(['./tool', '--wrong']).returncode == 2") == []


@pytest.mark.parametrize(
    ("defined", "new", "preserved", "words"),
    [
        (["test_a"], [], ["test_a"], "No test is listed as new"),
        (["test_a", "test_b"], ["test_a"], [], "test_b is in neither list"),
        (["test_a"], ["test_a", "test_b"], [], "test_b is listed, but"),
        (["test_a"], ["test_a"], ["test_a"], "test_a is listed 2 times"),
        (["test_a", "test_a"], ["test_a"], [], "test_a is defined 2 times"),
    ],
)
def test_the_lists_name_exactly_the_test_functions(defined, new, preserved, words):
    (fault,) = rule_faults(Verifier(source=file_of(*defined), new_tests=new, preserved_tests=preserved))
    assert words in fault


def test_eighteen_tests_are_allowed_and_nineteen_are_not():
    names = [f"test_{number}" for number in range(19)]
    assert rule_faults(Verifier(source=file_of(*names[:18]), new_tests=names[:18])) == []
    (fault,) = rule_faults(Verifier(source=file_of(*names), new_tests=names))
    assert "19 tests" in fault


def test_a_fixture_is_no_test_and_a_byte_order_mark_changes_nothing():
    source = "\ufeff" + file_of("test_a") + "@pytest.fixture(scope='module')\ndef test_data():\n    return 1\n"
    assert rule_faults(Verifier(source=source.replace("\n", "\r\n"), new_tests=["test_a"])) == []


@pytest.mark.parametrize(
    "body",
    [
        "subprocess.run('curl -d url=https://example.com/a http://127.0.0.1:8000/shorten', shell=True)",
        "try:\n    pass\nexcept OSError as trace:\n    print(trace.errno)",
    ],
)
def test_an_address_as_data_and_a_local_name_break_no_rule(body):
    assert faults(body) == []


def test_a_loop_that_does_not_wait_is_no_excuse_for_the_clock():
    assert "clock" in " ".join(faults("for line in 'ab':\n    assert line == str(datetime.date.today())"))
