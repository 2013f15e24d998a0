"""A multi-round session on the greeter: an extension that fails, its fix, an override, and a round that fails."""

from terminal_universe.stages.follow_up import draw_style
from tests.support import greeter
from tests.support.endpoint import call, in_order, say

HEAD = greeter.TESTS.partition("def test_shouts")[0]
BYE = greeter.SOLUTION + '[[ $3 != --bye ]] || echo "$GOODBYE"\n'
EXCLAIMING = BYE.replace('${1^^}"', '${1^^}!"')
COMPLAINT = call("Say", message="The farewell option still prints no farewell for me.")
FOLLOW_UPS = {
    "2": call(
        "Say", message="With --bye as the third argument, also say the farewell.", adds=["--bye adds a farewell"]
    ),
    "3": COMPLAINT,
    "4": call("Say", message="Shouting should end in an exclamation mark.", adds=["exclaim"], supersedes=["R1"]),
    "5": call("Say", message="With no name, it should greet the world.", adds=["greets the world"]),
}
TESTS = {
    "2": 'def test_farewell():\n    assert greet("zebediah", "", "--bye") == "hello, zebediah\\ngoodbye\\n"\n',
    "4": 'def test_exclaims():\n    assert greet("ada", "--shout") == "HELLO, ADA!\\n"\n',
    "5": 'def test_world():\n    assert greet() == "hello, world\\n"\n',
}
SOLUTIONS = {"": greeter.SOLUTION, "2": greeter.SOLUTION, "3": BYE, "4": EXCLAIMING, "5": EXCLAIMING}
STYLES = {2: "Extend", 4: "Override", 5: "Extend"}
NAME = next(
    name
    for name in (f"greeter{number}" for number in range(1000))
    if all(draw_style(f"{name}-multi-1", number, passed=True) == style for number, style in STYLES.items())
)
"""Styles are drawn from the rollout's name, so this is an Environment's name that gives these."""


def environment(**plan):
    return greeter.environment(NAME, tasks=[greeter.given_task(mode="MultiRound", **{"followUps": 4} | plan)])


def solve(asked):
    if asked.messages[-1]["role"] == "user":
        return call("Write", file_path="greet.sh", content=SOLUTIONS[asked.item])
    return say(f"Round {asked.item or 1} is done.")


def write_tests(asked, retired=("round1::test_shouts",), solution=EXCLAIMING):
    write = call("Write", file_path="/tmp/verifier/test_task.py", content=HEAD + TESTS[asked.item])
    solve = call("Write", file_path="greet.sh", content=solution)
    return in_order(write, solve, call("SubmitAndRetire", retired_tests=retired if asked.item == "4" else []))(asked)


def script(**roles):
    defaults = {"solve": solve, "verifier": write_tests, "follow_up": lambda asked: FOLLOW_UPS[asked.item]}
    return greeter.script(**defaults | roles)
