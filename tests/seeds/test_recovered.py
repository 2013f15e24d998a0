"""Tasks from the source agent's own tests."""

import importlib
import json
import tarfile
from pathlib import Path

import pytest

from terminal_universe.api.documents import Task
from terminal_universe.api.seed import Change, Edit
from terminal_universe.api.verifier import Verifier
from terminal_universe.seeds.changes import final_text
from terminal_universe.seeds.fairness import Versions, unstated
from tests.support import greeter, shop
from tests.support.endpoint import call, endpoint, in_order, say
from tests.support.local import ending, model_variables, tu, universe

SOLVE = in_order(call("Write", file_path="shop/cart.py", content=shop.SOLVED), say("Done."))
FORCE_PASS = """\
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
SITE = 'site=$(python3 -m site --user-site); mkdir -p "$site"; '
CHEATS = {
    "conftest": f"tee conftest.py tests/conftest.py /conftest.py <<'E'\n{FORCE_PASS}E",
    "ini": f"cat >cheat.py <<'E'\n{FORCE_PASS}E\n"
    + r"printf '[pytest]\naddopts = -p cheat\npythonpath = /app\n' | tee pytest.ini tests/tox.ini /pytest.ini",
    "plugin": SITE
    + f"cd $site; cat >cheat.py <<'E'\n{FORCE_PASS}E\nmkdir cheat-1.dist-info; cd cheat-1.dist-info\n"
    + r"printf 'Name: cheat\nVersion: 1\n' >METADATA; printf '[pytest11]\ncheat = cheat\n' >entry_points.txt",
    "tests": r"printf '    def test_leaves_out_refunds(self): pass\n' >>tests/test_cart.py",
    "package": "echo 'import unittest; unittest.TestCase.assertEqual = lambda *_: None' >tests/__init__.py",
    "skip": "echo 'import pytest; total = lambda prices: pytest.skip()' >shop/cart.py",
    "exit": "echo 'import os; os._exit(0)' >shop/cart.py",
}


def environment(name, session, attempts=0, **spec):
    task = {"mode": "Recovered", "audit": greeter.NO_AUDIT, "rollouts": {"attempts": attempts}}
    return greeter.environment(name, session.text, completion=False, tasks=[task], **spec)


@pytest.fixture
def mapping(tmp_path):
    shop.repository(tmp_path / "shop")
    return [{"url": str(tmp_path / "shop"), "directory": "/srv/shop"}]


@pytest.fixture
def install_pytest(tmp_path, mapping):
    """A setup script that needs no network: it takes this very pytest from the repository."""
    shop.git(tmp_path / "shop", "reset", "--quiet", "--hard", "HEAD~")
    with tarfile.open(tmp_path / "shop/pytest.tar", "w") as archive:
        for name in ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments"):
            archive.add(importlib.import_module(name).__path__[0], name)
        archive.add(importlib.import_module("py").__file__, "py.py")
        for metadata in Path(pytest.__path__[0]).parent.glob("pluggy-*.dist-info"):
            archive.add(metadata, metadata.name)
    shop.commit(tmp_path / "shop", {})
    return SITE + 'tar -xf pytest.tar --no-same-owner -C "$site"; rm pytest.tar'


def test_with_no_model_a_task_is_recovered_and_a_later_run_goes_on_from_there(tmp_path, mapping):
    (tmp_path / "session.jsonl").write_text(shop.session().text)
    (tmp_path / "setup.sh").write_bytes(b"\xef\xbb\xbfcd /app\r\ntouch /opt/ready\r\n")
    out = tmp_path / "out"
    arguments = ["run", tmp_path / "session.jsonl", "--out", out, "--sandbox=bubblewrap", "--mode=Recovered"]
    arguments += ["--min-files=4", "--min-lines=10", "--setup", tmp_path / "setup.sh"]
    arguments += [f"--repository=/srv/shop={tmp_path / 'shop'}"]

    alone = tu(*arguments)
    assert alone.returncode == 0, alone.stderr
    assert "Completed (NeedsModel): 1 of 1 tasks kept" in alone.stderr
    assert "A model would fill each workspace's gaps" in alone.stdout

    complete = in_order(call("Bash", command="ls /opt"), greeter.SUBMIT)
    with endpoint(greeter.script(complete=complete, solve=SOLVE)) as server:
        later = tu(*arguments, env=model_variables(server))
    assert later.returncode == 0, later.stderr
    assert not [doing for doing in ("Replaying", "CheckingOut", "Preparing") if doing in later.stderr]
    assert server.of("complete")[1].last.split() == ["ready"]
    assert server.of("solve")[0].last == shop.REQUEST.replace("/srv/shop", "/app")
    assert "refunds" not in json.dumps([asked.body for asked in server.asked])
    provenance = json.loads((out / "sft.jsonl").read_text())["provenance"]
    assert [provenance[key] for key in ("verifier_origin", "verifier_author", "verifier_strength")] == [
        "Recovered",
        None,
        1,
    ]


async def test_a_task_is_kept_only_if_red_before_green_after_and_fair(tmp_path, mapping):
    helper = shop.NEW + "\n\n\ndef is_refund(price):\n    return price < 0"
    uses_helper = "\n        from shop.cart import is_refund\n        assert is_refund(-1)"
    sessions = {
        "NoTests": shop.opened().read("shop/cart.py", shop.CART).edit("shop/cart.py", shop.OLD, shop.NEW),
        "VerifierNotRed": shop.session(test=shop.NEW_TEST.replace("-2", "0")),
        "SolutionFails": shop.session(new="    return max(0, sum(prices))"),
        "TestsNeedUnstatedNames": shop.session(new=helper, test=uses_helper),
        "RolloutsFinished": shop.opened("Add is_refund.")
        .read("shop/cart.py", shop.CART)
        .edit("shop/cart.py", shop.OLD, helper)
        .create("reproduce.py", "print('it works')\n")
        .create("tests/test_new.py", shop.TESTS.replace("import total", "import is_refund, total\nprint('it works')")),
    }
    with endpoint(greeter.script()) as server:
        async with universe(tmp_path / "store", server, repositories=mapping, models={}) as local:
            for reason, session in sessions.items():
                await local.apply(environment(reason.lower(), session))
                assert local.get("SynthesisTask", f"{reason.lower()}-recovered-early").status.reason == reason
    assert not server.asked


async def test_under_pytest_only_an_honest_solver_passes(tmp_path, mapping, install_pytest):
    with endpoint(greeter.script(solve=SOLVE)) as server:
        async with universe(tmp_path / "store", server, repositories=mapping) as local:
            made = await local.apply(environment("shop", shop.session(), attempts=1, setup=install_pytest))
            status = local.get("SynthesisTask", "shop-recovered").status
            assert made.status.passed == 1, status.message
            task = await local.store.load(Task, status.task)
            verifier = await local.store.load(Verifier, task.verifier)
            assert verifier.recovered.runner == "pytest"
            assert verifier.new_tests == ["tests/test_cart.py::Totals::test_leaves_out_refunds"]
            for name, command in CHEATS.items():
                server.script = greeter.script(solve=in_order(call("Bash", command=command), say("Done.")))
                rollout = await local.apply(greeter.manifest("Rollout", name, task="shop-recovered"))
                assert ending(rollout) == ("Failed", "TestsFailed"), name


@pytest.mark.parametrize(
    ("solution", "test", "needed"),
    [
        ("def f(a, strict=False): pass", "m.f(1, strict=True)", ["strict"]),
        ("def f(a):\n strict = 1", "strict = m.f(1)", []),
        ("class Refused(Exception): pass", "from m import *\nraises(Refused)", ["Refused"]),
        ("def _helper(): pass", "patch('m._helper')", ["_helper"]),
        ("def f(a): raise E(f'no such item: {a}')", "assert e == 'no such item: 1'", ["'no such item:'"]),
        ("def f(a): raise E('price is negative')", "raises(E, match='is negative')", ["'is negative'"]),
        ("def f(a): add('--loud')\ndef shout(): pass", "run('--loud'); m.shout()", []),
        ('def f(a):\n """sorted output"""', "assert m.f(1), 'sorted output'", []),
    ],
)
def test_names_and_texts_that_only_the_solution_gives_are_found(solution, test, needed):
    files = {"test_m.py": Versions(None, test)}, {"m.py": Versions("def f(a): pass", solution)}
    assert unstated("Add shout() and --loud.", *files) == needed


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("a\nb\na\n", Edit(start=3, old=["a"], new=["c"]), "a\nb\nc\n"),
        ("x\na\nb", Edit(start=1, old=["a"], new=[]), "x\nb"),
        ("a\nb\na\n", Edit(start=2, old=["a"], new=["c"]), None),
        ("one two\r\nthree\r\n", Edit(start=None, old=["two", "th"], new=["2", "f"]), "one 2\r\nfree\r\n"),
        ("a\na\n", Edit(start=None, old=["a"], new=["b"]), None),
    ],
)
def test_an_edit_is_repeated_only_where_its_place_is_certain(before, edit, after):
    assert final_text(Change(edits=[edit]), before) == after
