"""Random views and replacements through file tools. Lines first seen after an edit must land where they were."""

from random import Random

import pytest

from tests.replay import transcripts
from tests.replay.random_work import line

PATH = "/app/main.py"


def numbered(text, first, last):
    return "".join(f"{n:6}\t{row}\n" for n, row in enumerate(text.split("\n")[first - 1 : last], first))


def editor_calls(text, first, last, old, new, at):
    if old is None:
        arguments = {"command": "view", "path": PATH, "view_range": [first, last]}
        return (
            "str_replace_editor",
            arguments,
            f"Here's the result of running `cat -n` on {PATH}:\n{numbered(text, first, last)}",
        )
    echo = numbered(text, max(1, at - 4), at + 4 + new.count("\n"))
    result = f"The file {PATH} has been edited. Here's the result of running `cat -n` on a snippet of {PATH}:\n{echo}"
    return "str_replace_editor", {"command": "str_replace", "path": PATH, "old_str": old, "new_str": new}, result


def claude_calls(text, first, last, old, new, at):
    if old is None:
        return "Read", {"file_path": PATH, "offset": first, "limit": last - first + 1}, numbered(text, first, last)
    arguments = {"file_path": PATH, "old_string": old, "new_string": new}
    return "Edit", arguments, f"The file {PATH} has been updated successfully."


@pytest.mark.parametrize("call_for", [editor_calls, claude_calls])
def test_lines_seen_between_random_edits_are_traced_back_to_their_places(call_for):
    recovered = 0
    for seed in range(300):
        random = Random(seed)
        truth = [line(random).replace("\t", " ") for _ in range(60)]
        text, calls = "\n".join(truth) + "\n", []
        for _ in range(10):
            first, start = random.randint(1, 60), random.randrange(len(text))
            if random.random() < 0.4:
                start = text.rfind("\n", 0, start) + 1
            old = text[start : start + random.randint(1, 120)]
            new = random.choice(["", "x", "one\ntwo", "\n", old + "\nmore\n", old.upper()])
            if random.random() < 0.35 and text.count(old) == 1 and len(text) > 500:
                at, text = text.count("\n", 0, start) + 1, text.replace(old, new)
                calls.append(call_for(text, 0, 0, old, new, at))
            else:
                calls.append(call_for(text, first, first + random.randint(0, 25), None, None, 0))
        result = transcripts.replay_of(transcripts.openai(*calls))
        placed = transcripts.placed(result, PATH)
        assert placed == {number: row for number, row in enumerate(truth, 1) if number in placed}, seed
        for lines in transcripts.unplaced(result, PATH):
            assert any(truth[at : at + len(lines)] == lines for at in range(60)), seed
        if (change := result.changes.get(PATH)) and change.final_text is not None:
            assert change.final_text == text, seed
        recovered += len(placed)
    assert recovered > 300 * 15
