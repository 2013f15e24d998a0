import random

import pytest

from terminal_universe.seeds.lines import placed
from terminal_universe.seeds.merging import merge
from tests.support import greeter
from tests.support.endpoint import call, endpoint, in_order
from tests.support.local import ending, universe
from tests.support.recorded import Recorded

CART = "".join(f"price_of_item_{number} = {number}\n" for number in range(1, 31))
OLD, NEW = "price_of_item_3 = 3", "price_of_item_3 = discounted(3)"
MORNING, EVENING = {"timestamp": "2026-03-01T09:00:00Z"}, {"timestamp": "2026-03-01T19:00:00Z"}


def solver(**header):
    return Recorded("Discount item 3.", **header).read("cart.py", CART, 1, 5).edit("cart.py", OLD, NEW)


def test_runs_on_one_state_give_the_union_of_their_lines_and_the_first_request():
    other = Recorded("Explain it.").read("cart.py", CART, 2, 9).read("tax.py", "RATE = 20\n")
    first = solver().seed()
    seed, runs, conflicts = merge([first, other.seed()])
    assert (runs, conflicts, seed.requests, seed.changes) == ([0, 1], [], ["Discount item 3."], first.changes)
    assert placed(seed.files["cart.py"]) == dict(enumerate(CART.split("\n")[:9], 1))
    assert seed.files["tax.py"].complete
    assert (seed.files_at_end, seed.lines_at_end) == (first.files_at_end + 1, first.lines_at_end + 1)


@pytest.mark.parametrize(
    ("other", "origin", "objection"),
    [
        (Recorded("Go on.").read("cart.py", CART.replace("= 2\n", "= 7\n"), 1, 2), {}, "cart.py differs at line 2"),
        (Recorded("Go on.").read("cart.py", "\n" * 9 + NEW, 10, 10), {}, "lines in cart.py that the other wrote"),
        (Recorded("Go on.").read("sale.py", "x = 1\n"), {}, "sale.py, which the other created"),
        (Recorded("Go on.").read("tax.py", "x = 1\n"), {"commit": "b" * 40}, "another commit"),
        (Recorded("Go on.", root="/srv/blog").read("tax.py", "x = 1\n"), {}, "nothing shows that /srv/blog"),
    ],
)
def test_a_run_from_another_state_adds_nothing_and_is_reported(other, origin, objection):
    first = solver().create("sale.py", "x = 1\n").seed(commit="a" * 40)
    seed, runs, [conflict] = merge([first, other.read("more.py", "y = 2\n").seed(**origin)])
    assert (seed, runs) == (first, [0])
    assert objection in conflict


def test_lines_that_an_unseen_change_may_have_moved_are_left_out():
    first = solver().edit("cart.py", "price_of_item_4 = 4\n", "").seed()
    later = Recorded("Go on.").read("cart.py", CART.replace("price_of_item_4 = 4\n", ""), 20, 25).seed()
    seed, _, [conflict] = merge([first, later])
    assert seed.files == first.files
    assert "lines of cart.py are left out" in conflict
    same_task = [run.model_copy(deep=True) for run in (first, Recorded("Go on.").read("cart.py", CART, 20, 25).seed())]
    for run in same_task:
        run.origin.instance_id = "acme__shop-1"
    assert placed(merge(same_task).seed.files["cart.py"])[20] == "price_of_item_20 = 20"


def test_what_an_earlier_session_changed_is_not_taken_as_it_was_before():
    evening = Recorded("Explain it.", **EVENING).read("tax.py", "RATE = 20\n").seed()
    assert list(merge([evening, solver(**MORNING).seed()]).seed.files) == ["tax.py"]


@pytest.mark.parametrize("number", range(40))
def test_sessions_that_follow_one_another_never_give_a_wrong_line(number):
    draw = random.Random(number)
    project = {name: [f"{name}_holds_line_{at} = {at}" for at in range(30)] for name in "abc"}
    sessions = []
    for hour in range(4):
        run = Recorded("Work.", timestamp=f"2026-03-01T0{hour}:00:00Z")
        start = {name: list(lines) for name, lines in project.items()}
        for name in draw.sample("abc", 2):
            first, lines = draw.randint(1, 18), project[name]
            run.read(name, "\n".join(lines), first, first + 5)
            if draw.random() < 0.4:
                new = draw.choice([[], [f"written_in_hour_{hour}_{at} = 0" for at in range(2)]])
                run.edit(name, lines[first] + "\n", "".join(f"{line}\n" for line in new))
                lines[first : first + 1] = new
        sessions.append((run.seed(), start))
    draw.shuffle(sessions)
    for name, file in merge([seed for seed, _ in sessions]).seed.files.items():
        assert placed(file).items() <= dict(enumerate(sessions[0][1][name], 1)).items()


async def test_an_environment_merges_reports_conflicts_and_withholds_every_runs_changes(tmp_path):
    idea = "FAREWELL_IN_CAPITALS=${GOODBYE^^}\n"
    second = Recorded("Add farewells.", "/srv/greeter").read("words.sh", greeter.WORDS).create("bye.sh", idea)
    later = Recorded("Explain it.", "/srv/greeter").read("greet.sh", greeter.SOLUTION)
    source = {"trajectories": [{"inline": text} for text in (greeter.trajectory(), second.text, later.text)]}
    leak = in_order(call("Write", file_path="notes.txt", content=idea), greeter.SUBMIT)
    with endpoint(greeter.script(complete=leak)) as server:
        async with universe(tmp_path, server) as local:
            environment = await local.apply(greeter.environment(source=source))
    [conflict] = environment.status.conflicts
    assert (environment.status.merged, local.warnings) == (2, [conflict])
    assert conflict.startswith("trajectory 3 started from another state")
    assert ending(environment) == ("Rejected", "CompletionBrokeRules")
    assert "words.sh: whole" in server.asked[0].last
    assert "farewells" not in server.asked[0].last
    assert "/app/notes.txt holds code that carries out the request" in server.asked[-1].last
