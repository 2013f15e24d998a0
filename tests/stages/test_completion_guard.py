import pytest

from terminal_universe.api.seed import Change, Seed, SeedFile, Span
from terminal_universe.replay.render import render
from terminal_universe.stages.completion_guard import WithheldSolution, recovered_line_faults
from terminal_universe.stages.prepare import move_root


def span(start, *lines):
    return Span(start=start, lines=list(lines), step=1)


PARTIAL = SeedFile(
    spans=[span(1, "a"), span(2, "b"), span(5, "e", "f"), span(9, "i"), span(None, "x", "y")], line_count=9
)


@pytest.mark.parametrize("lines", ["a b c d e f x y i", "a b x y e f i", "a b e f e f x y i i"])
def test_gaps_may_be_filled_with_any_number_of_lines(lines):
    assert not list(recovered_line_faults("p", PARTIAL, lines.replace(" ", "\n").encode()))


@pytest.mark.parametrize(
    "lines",
    [
        "a b e F x y i",
        "a b e ff x y i",
        "a b e f i",
        "a new b e f x y i",
        "new a b e f x y i",
        "a b e f x y i new",
        "a b e new f x y i",
        "a b i e f x y",
    ],
)
def test_recovered_lines_cannot_be_changed_dropped_parted_or_moved(lines):
    assert list(recovered_line_faults("p", PARTIAL, lines.replace(" ", "\n").encode()))


def test_a_gap_cannot_be_left():
    assert "gap" in next(recovered_line_faults("p", PARTIAL, render(PARTIAL).encode()))


@pytest.mark.parametrize(("content", "kept"), [(b"a\n", True), (b"a\nb\n", False), (b"a\r\n", False), (b"a", False)])
def test_a_whole_file_stays_the_same_to_the_byte(content, kept):
    whole = SeedFile(spans=[span(1, "a")], line_count=1, complete=True)
    assert (not list(recovered_line_faults("p", whole, content))) == kept


FIX = ["import decimal", "    total = round_half_even(total, places)", "    return format_amount(total)"]
SOLUTION = WithheldSolution(
    Seed(
        format="test",
        root="/srv",
        requests=["It should end with `return format_amount(total)`."],
        files={"money.py": SeedFile(spans=[span(1, "def settle(total, places):")])},
        changes={"money.py": Change(added_lines=FIX), "rounding.py": Change(created=True)},
        files_at_end=2,
        lines_at_end=4,
    )
)


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("/app/money.py", FIX[1]),
        ("/app/money.py", "\t# total=round_half_even( total, places )"),
        ("/app/NOTES.md", "+" + FIX[1]),
        ("/tmp/scratch.py", FIX[1]),
        ("/usr/lib/python3/dist-packages/project/money.py", FIX[1]),
        ("/app/rounding.py", ""),
        ("/app/origin.git/objects/ab/" + "c" * 38, ""),
        ("/opt/upstream/.git/objects/pack/a.pack", ""),
    ],
)
def test_the_solution_is_found_wherever_it_was_put_and_is_not_quoted(path, content):
    [fault] = SOLUTION.faults(path, content.encode())
    assert "round_half_even" not in fault


@pytest.mark.parametrize(
    ("path", "content"),
    [("/app/money.py", FIX[0]), ("/app/money.py", FIX[2]), ("/usr/lib/python3/dist-packages/other/lib.py", FIX[1])],
)
def test_imports_lines_from_the_request_and_chance_matches_in_libraries_are_no_leak(path, content):
    assert not list(SOLUTION.faults(path, content.encode()))


def test_only_the_root_itself_is_moved():
    text = "See /repo/a.py in `/repo`, or /repo. Not /repo2, /repo.bak, /x/repo or example.org/repo."
    assert (
        move_root(text, "/repo")
        == "See /app/a.py in `/app`, or /app. Not /repo2, /repo.bak, /x/repo or example.org/repo."
    )
