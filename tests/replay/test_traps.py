"""Commands that would put the agent's work, or other output, into the start. They run in real bash."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.replay.transcripts import PROMPT, codex, mini, placed, replay_of, terminus

FILES = {
    "src/a.py": "one = 1\ntwo = 2\nthree = 3\n",
    "src/b.py": "four = 4\n",
    "main.py": "open('src/a.py', 'w').write('SOLVED')\n",
    "scaffold.py": "open('src/new.py', 'w').write('SOLVED')\n",
    "lint.sh": "sed -i s/two/SOLVED/ src/a.py\n",
    "new.patch": "--- /dev/null\n+++ b/src/new.py\n@@ -0,0 +1 @@\n+SOLVED\n",
}
ENVIRONMENT = {
    "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"), "test"),
}
SET_UP = (
    "git init -qb main; git add .; git commit -qm start; git checkout -qb next.js; sed -i s/one/OTHER/ src/a.py;"
    "git commit -qam other; git tag v1.x; git branch up/main; git checkout -q main"
)
VIEW, SOLVE, INSERT = "cat -n src/a.py", "sed -i s/two/SOLVED/ src/a.py", "sed -i '1i SOLVED' src/a.py"
WRITE = "open(p, 'w').write('SOLVED')"
OWN = "cat > fixer.py <<'E'\np = 'src/a.py'\n" + WRITE + "\nE"
REJECTED = "<<'E'\n--- a/src/a.py\n+++ b/src/a.py\n@@ -1 +1 @@\n-nothing\n+SOLVED\nE"


def python(source):
    return f"python3 - <<'E'\n{source}\nE"


def shown(*rows):
    return "New Terminal Output:\n" + "\n".join(rows) + "\n"


@pytest.mark.parametrize(
    "commands",
    [
        [python(f"for m in 'ab':\n    p = f'src/{{m}}.py'\n    {WRITE}"), VIEW],
        [python(f"def mend(p):\n    {WRITE}\nfor m in ['new']: mend('src/' + m + '.py')"), "cat src/new.py"],
        [python(f"import glob, tempfile\ntempfile.gettempdir()\nfor p in glob.glob('src/*'):\n    {WRITE}"), VIEW],
        [python(f"import importlib.util as u\np = u.find_spec('src.a').origin\n{WRITE}"), VIEW],
        [python("open(\n    'src/a.py',\n    mode='w',\n).write('SOLVED')"), VIEW],
        [python("import shutil\nshutil.copytree('src', 'lib')"), "cat lib/a.py"],
        [f"F=src/a.py python3 -c \"import os; p = os.environ['F']; {WRITE}\"", VIEW],
        [f'ls src/a.py | python3 -c "p = input(); {WRITE}"', VIEW],
        ["""perl -e 'open(F, ">src/a.py"); print F "SOLVED"'""", VIEW],
        [OWN, "python3 -m fixer", VIEW],
        [OWN, "python3 -c 'import fixer'", VIEW],
        [OWN, "bash -c 'cd . && python3 fixer.py'", VIEW],
        [f"echo '{SOLVE}' > ../mend; chmod +x ../mend; ../mend", VIEW],
        ["cat main.py", "python3 main.py", VIEW],
        ["cat lint.sh", "bash lint.sh", VIEW],
        ["python3 scaffold.py", "cat src/new.py"],
        ["ls src", OWN, "python3 fixer.py", "git stash", "git stash pop", VIEW],
        ["bash -c 'git merge -q v1.x'", VIEW],
        [OWN, "python3 fixer.py", "bash -c 'git add -A'", "echo more >> src/a.py", "git diff"],
        [f"grep -l zzz src/a.py || {INSERT}; echo done", VIEW],
        [f"grep -l zzz src/a.py && {INSERT}; echo done", VIEW],
        ["echo >> src/b.py", f"git diff --quiet || {INSERT}", VIEW],
        [f"git commit -qam none && {INSERT}; true", VIEW],
        ["set -eux; cat src/a.py"],
        ["set -o xtrace; cat src/a.py"],
        ["cp -av src/b.py .. && cat src/a.py"],
        ["wc -l src/{a,b}.py; cat src/a.py"],
        ["time cat src/a.py"],
        ["git config core.autocrlf true; echo >> src/b.py", "git add -A && cat src/a.py"],
        [OWN, "python3 fixer.py", "git diff up/main"],
        [OWN, "python3 fixer.py", "git diff v1.x -- src/a.py"],
        ["git checkout v1.x -q", VIEW],
        ["git checkout next.js", VIEW],
        ["git apply new.patch", "cat src/new.py"],
        ["cp src/a.py{,.old}", "cat src/a.py.old"],
        ["mv src/{a,new}.py", "cat src/new.py"],
        [f"patch -p1 {REJECTED}", "cat src/a.py.rej"],
        [f"patch -p99999999999999999999 {REJECTED}"],
        [SOLVE, "git commit -qam fix; git format-patch -1", "ls", "cat 0001-fix.patch"],
        [SOLVE, "git diff --output=fix.patch", "cat fix.patch"],
        ["echo SOLVED >& src/a.py", VIEW],
        [f"echo `{SOLVE}`", VIEW],
        ["echo src/a.py | xargs -I f sed -i s/two/SOLVED/ f", VIEW],
        ["echo SOLVED | dd of=src/a.py", VIEW],
        ["env -C src sed -i s/two/SOLVED/ a.py", VIEW],
        ["sort --output=src/a.py src/a.py", VIEW],
        ["uniq src/b.py src/a.py", VIEW],
    ],
    ids=lambda commands: " / ".join(commands)[-60:],
)
def test_only_what_was_there_at_the_start_is_recovered(commands, tmp_path):
    root = tmp_path / "app"
    (root / "src").mkdir(parents=True)
    for name, text in FILES.items():
        (root / name).write_text(text)
    runs = []
    for command in [SET_UP] * any("git " in command for command in commands) + commands:
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=root,
            env=ENVIRONMENT,
            input="",
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        runs += [(command, done.stdout, done.returncode)] if command != SET_UP else []
    for scaffold in (mini, codex):
        result = replay_of(scaffold(*runs, root=str(root)))
        assert set(map(result.relative, result.files)) <= FILES.keys()
        for path, file in result.files.items():
            truth = FILES[result.relative(path)].splitlines()
            assert placed(result, path).items() <= dict(enumerate(truth, 1)).items()
            assert {line for span in file.spans for line in span.lines} <= {*truth}
            assert file.line_count in (None, len(truth))


SAVED = "Saved working directory and index state WIP on main: 1a2b3c4 start\n"


@pytest.mark.parametrize(
    "commands",
    [
        [("git stash", SAVED)],
        [("git stash -q", "")],
        [("git stash", "No local changes to save\n"), ("git stash pop", "")],
        [("git stash -q", ""), ("git stash pop -q", "")],
        [("echo x > new.py", ""), ("git stash", "No local changes to save\n"), ("git stash pop", "")],
    ],
)
def test_a_stash_that_is_not_the_agents_work_ends_trust(commands):
    assert placed(replay_of(mini(*commands, (VIEW, "     1\tOTHER = 1\n"))), "/app/src/a.py") == {}


def test_a_stash_of_nothing_keeps_trust():
    result = replay_of(mini(("git stash", "No local changes to save\n"), (VIEW, "     1\tone = 1\n")))
    assert placed(result, "/app/src/a.py") == {1: "one = 1"}


def test_what_is_copied_recursively_may_be_a_folder_named_like_a_file():
    assert replay_of(mini(("cp -r chart.js vendor.js", ""), ("cat vendor.js/x.py", "x = 1\n"))).files == {}


@pytest.mark.parametrize(("earlier", "wanted"), [("x", ["top", "end"]), ("x" * 81, ["top", "a" * 80, "b", "end"])])
def test_a_row_of_80_columns_may_have_wrapped_until_a_wider_one_is_seen(earlier, wanted):
    turns = [
        (["uname"], shown(f"{PROMPT}uname", earlier, PROMPT)),
        (["cat a.py"], shown(f"{PROMPT}cat a.py", "top", "a" * 80, "b", "end", PROMPT)),
    ]
    assert [line for span in replay_of(terminus(*turns)).files["/app/a.py"].spans for line in span.lines] == wanted


def lines_after(command):
    result = replay_of(codex((command, ""), ("head -1 src/a.c", "x\n")))
    return [span.lines for file in result.files.values() for span in file.spans]


@pytest.mark.parametrize(
    "command",
    [
        "ruff format src setup.py",
        "ruff format --config ruff.toml",
        "bash -c 'ruff format src'",
        "npx eslint --fix src index.js",
        "pnpm exec prettier -w .",
        "uvx black src",
        "clang-format -i 'src/*.c'",
        "rubocop -A",
        "make style",
        "make format-all",
        "npm run lint-fix",
        "tox -e black",
        "./gradlew spotlessApply",
    ],
)
def test_a_formatter_ends_trust(command):
    assert lines_after(command) == []


@pytest.mark.parametrize(
    "command",
    [
        "black setup.py",
        "make format-check",
        "npm install prettier",
        "python setup.py build_ext --inplace",
        "bash -c 'pytest -q'",
        python("import tempfile\nd = tempfile.mkdtemp()\nfor n in 'ab':\n    open(f'{d}/{n}.py', 'w')"),
        python("p = 'other.py'\nprint(f'{p}.bak')\nopen(p, 'w')"),
    ],
)
def test_work_on_other_files_keeps_trust(command):
    assert lines_after(command) == [["x"]]


def test_a_script_that_runs_itself_is_not_followed_for_ever():
    assert lines_after("echo 'sh loop.sh; sh loop.sh' > loop.sh; sh loop.sh") == []


def test_what_is_typed_into_an_interpreter_is_a_script():
    turns = [
        (["python3", "p = 'a.py'"], shown(f"{PROMPT}python3", ">>> p = 'a.py'", ">>>")),
        ([WRITE, "exit()"], shown(f">>> {WRITE}", "6", ">>> exit()", PROMPT)),
        (["cat a.py"], shown(f"{PROMPT}cat a.py", "SOLVED", PROMPT)),
    ]
    assert replay_of(terminus(*turns)).files == {}


@pytest.mark.parametrize("keys", ["echo SOLVED > a.py\n", "open('a.py', 'w')\n"])
def test_keys_sent_to_a_running_program_may_write(keys):
    document = codex(("", ""), ("cat a.py", "SOLVED\n"))
    document[2]["payload"].update(name="write_stdin", arguments=json.dumps({"session_id": 7, "chars": keys}))
    assert replay_of(document).files == {}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["+ cat a.py", "x = 1"], []),
        (["x = 1", "[1]+  Done                    sleep 1"], ["x = 1"]),
        (["pyenv: cannot rehash: shims isn't writable", "x = 1"], ["x = 1"]),
        (["def f():", "        return 1"], ["def f():"]),
    ],
)
def test_what_the_shell_or_the_screen_added_is_not_a_line(rows, expected):
    result = replay_of(terminus((["cat a.py"], shown(f"{PROMPT}cat a.py", *rows, PROMPT))))
    assert [line for file in result.files.values() for span in file.spans for line in span.lines] == expected


def test_one_space_in_a_table_on_a_screen_may_have_been_a_tab():
    result = replay_of(terminus((["cat a.tsv"], shown(f"{PROMPT}cat a.tsv", "fruit", "bananas 3", PROMPT))))
    assert placed(result, "/app/a.tsv") == {1: "fruit"}
