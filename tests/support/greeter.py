"""A tiny project, a trajectory on it, and a script that plays every role. It needs only bash."""

import json

from tests.support.endpoint import call, in_order, say

SECRET = "ghp_" + "r7Kq2Zp9Lm4Xv8Tb1Nc6Hs3Wd5Yf0Ge2Ja7U"
REQUEST = "Make /srv/greeter/greet.sh print its greeting in capitals when it is given --shout as its second argument."
GREET = '#!/bin/bash\nsource "$(dirname "$0")/words.sh"\necho "$HELLO, $1"\n'
WORDS = "# The words that greet.sh uses.\nHELLO=hello\nGOODBYE=goodbye\n"
SOLUTION_LINE = 'if [[ $2 == --shout ]]; then echo "${HELLO^^}, ${1^^}"; else echo "$HELLO, $1"; fi'
SOLUTION = GREET.replace('echo "$HELLO, $1"', SOLUTION_LINE)
NO_AUDIT = {"repeats": 1, "mutants": 0}
TESTS = """\
import subprocess


def greet(*arguments):
    return subprocess.run(["bash", "/app/greet.sh", *arguments], capture_output=True, text=True, timeout=30).stdout


def test_shouts():
    assert greet("ada", "--shout") == "HELLO, ADA\\n"


def test_still_greets():
    assert greet("ada") == "hello, ada\\n"
"""


def trajectory(*requests):
    """A Claude Code session. It shows greet.sh and .env whole, and the first line of words.sh."""
    records = []

    def add(role, content):
        number = len(records)
        header = {"type": role, "uuid": f"u{number}", "parentUuid": f"u{number - 1}" if number else None}
        records.append(
            header | {"sessionId": "s", "cwd": "/srv/greeter", "message": {"role": role, "content": content}}
        )

    def use(name, result, **arguments):
        identifier = f"t{len(records)}"
        add("assistant", [{"type": "tool_use", "id": identifier, "name": name, "input": arguments}])
        add("user", [{"type": "tool_result", "tool_use_id": identifier, "content": result}])

    def read(name, text, **window):
        numbered = "\n".join(f"{number:6}→{line}" for number, line in enumerate(text.split("\n"), 1))
        use("Read", numbered, file_path=f"/srv/greeter/{name}", **window)

    first, *later = requests or [REQUEST]
    add("user", first)
    read("greet.sh", GREET)
    read(".env", f"GITHUB_TOKEN={SECRET}\n")
    read("words.sh", WORDS.split("\n")[0], offset=1, limit=1)
    edit = {"file_path": "/srv/greeter/greet.sh", "old_string": 'echo "$HELLO, $1"', "new_string": SOLUTION_LINE}
    use("Edit", "The file /srv/greeter/greet.sh has been updated.", **edit)
    for request in later:
        add("assistant", [{"type": "text", "text": "Done."}])
        add("user", request)
    return "".join(json.dumps(record) + "\n" for record in records)


def environment(name="greeter", inline=None, **spec):
    source = {"trajectories": [{"inline": inline or trajectory()}]}
    defaults = {
        "source": source,
        "seedFilter": {"minFiles": 1, "minLines": 1},
        "tasks": [{"mode": "Intent", "audit": NO_AUDIT}],
    }
    return manifest("Environment", name, **defaults | spec)


def given_task(**plan):
    verifier = {"source": TESTS, "preservedTests": ["test_still_greets"]}
    return {
        "mode": "Given",
        "instruction": "Add --shout to /app/greet.sh.",
        "verifier": verifier,
        "audit": NO_AUDIT,
    } | plan


def manifest(kind, name, **spec):
    return {"apiVersion": "terminaluniverse.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


FILL = call("Write", file_path="words.sh", content=WORDS)
SUBMIT = call("Submit", summary="Finished words.sh.")
WRITE_TESTS = call("Write", file_path="/tmp/verifier/test_task.py", content=TESTS)
SUBMIT_TESTS = call("Submit", preserved_tests=["test_still_greets"])
SOLVE = call("Write", file_path="greet.sh", content=SOLUTION) | {"reasoning_content": "Bash can change case."}
PROPOSALS = [
    {"instruction": f"Task {number}. " + REQUEST.replace("/srv/greeter", "/app"), "grounded_in": ["greet.sh"]}
    for number in range(5)
]
ROLES = {
    "complete": in_order(FILL, SUBMIT),
    "judge": in_order(call("Read", file_path="greet.sh"), call("Verdict", reason="All is here.", sufficient=True)),
    "instruct": in_order(call("Propose", tasks=PROPOSALS)),
    "verifier": in_order(WRITE_TESTS, SUBMIT_TESTS),
    "solve": in_order(SOLVE, say("It shouts now.")),
}


def script(**roles):
    return lambda asked: (ROLES | roles)[asked.stage.replace("-", "_")](asked)
