"""A cross-workspace task: the greeter learns a second project's translations."""

from tests.support import greeter
from tests.support.endpoint import call, in_order, say

TARGET, REFERENCE = "/app/workspaces/repo0", "/app/workspaces/repo1"
TABLE = "declare -A WORD=([fr]=bonjour [de]=hallo [it]=ciao)"
INSTRUCTION = f"Let {TARGET}/greet.sh take a language as its second argument, as the project at {REFERENCE} does."
FACTS = [{"fact": f"the word is {word}", "quote": word} for word in ("bonjour", "hallo", "ciao")]
DECIDE = call("Decide", decision="task", reason="Translations.", instruction=INSTRUCTION, facts=FACTS)
TESTS = greeter.TESTS.replace("/app/", f"{TARGET}/").replace('"--shout") == "HELLO, ADA', '"fr") == "bonjour, ada')
GREET = '\necho "${WORD[${2:-en}]:-hello}, $1"\n'


def translator(name="translator"):
    return greeter.environment(name, setup=f"echo '{TABLE}' >table.sh", tasks=[])


def task(name="cross", **spec):
    return greeter.manifest("SynthesisTask", name, mode="CrossWorkspace", audit=greeter.NO_AUDIT, **spec)


def solver(first_line, *before):
    return in_order(*before, call("Write", file_path=f"{TARGET}/greet.sh", content=first_line + GREET), say("Done."))


def script(**roles):
    write = call("Write", file_path="/tmp/verifier/test_task.py", content=TESTS)
    defaults = {"instruct": in_order(DECIDE), "verifier": in_order(write, greeter.SUBMIT_TESTS), "solve": solver(TABLE)}
    return greeter.script(**defaults | roles)
