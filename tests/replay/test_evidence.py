"""What each kind of evidence gives, and the traps that must leave a gap."""

import hashlib

import pytest

from tests.replay.transcripts import PROMPT, claude_code, codex, mini, openai, placed, replay_of, terminus, unplaced

A = "/app/a.py"
VIEWED = f"Here's the result of running `cat -n` on {A}:\n"


def window(total, first, *lines):
    rows = "".join(f"{number}:{line}\n" for number, line in enumerate(lines, first))
    return f"[File: {A} ({total} lines total)]\n{rows}(Open file: {A})\n(Current directory: /app)\nbash-$"


def screen(*rows):
    return "New Terminal Output:\n" + "\n".join(rows) + f"\n{PROMPT}\n"


def diff(hunk, blob="1234567"):
    return f"diff --git a/a.py b/a.py\nindex {blob}..89abcde 100644\n--- a/a.py\n+++ b/a.py\n{hunk}"


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ([("sed -n '5,6p' a.py", "e\nf\n")], {5: "e", 6: "f"}),
        ([("head -n 9 a.py | tail -n +8", "h\ni\n")], {8: "h", 9: "i"}),
        ([("sed -n '1p' b.py && sed -n '3,4p' a.py", "x\nc\nd\n")], {3: "c", 4: "d"}),
        ([("cd src && rg -n -C1 g ../a.py", "6-f\n7:g\n8-h\n")], {6: "f", 7: "g", 8: "h"}),
        ([("grep -rn g .", "./a.py:7:g:8:\n./b.py:1:g\n")], {7: "g:8:"}),
        ([("F=a.py; head -1 $F", "a\n")], {1: "a"}),
        ([("sed -i '2,3d' a.py", ""), ("sed -n '1,2p' a.py", "a\nd\n")], {1: "a", 4: "d"}),
        ([("sed -i 's/old/new/' a.py", ""), ("head -3 a.py", "a\nnew\nc\n")], {1: "a", 3: "c"}),
        ([("mv a.py b.py", ""), ("head -1 b.py", "a\n")], {1: "a"}),
        ([("cp a.py a.bak; echo x > a.py", ""), ("head -1 a.bak", "a\n")], {1: "a"}),
        ([("echo x > a.py", ""), ("git checkout a.py", ""), ("head -1 a.py", "a\n")], {1: "a"}),
        (
            [
                ("ls", "a.py\n"),
                ("echo x > a.py; git stash -q", ""),
                ("head -1 a.py", "a\n"),
                ("git stash pop -q; cat a.py", "x\n"),
            ],
            {1: "a"},
        ),
        ([("head -1 a.py", "a\n"), ("pytest", "ok\n"), ("sed -n 2p a.py", "b\n")], {1: "a", 2: "b"}),
        ([("head -1 a.py", "a\n"), ("python -c \"open('a.py', 'w')\"", ""), ("sed -n 2p a.py", "x\n")], {1: "a"}),
        ([("head -1 a.py", "a\n"), ("./tools/rewrite.sh", ""), ("sed -n 2p a.py", "x\n")], {1: "a"}),
        ([("head -1 a.py", "a\n"), ("black .", ""), ("sed -n 2p a.py", "x\n")], {1: "a"}),
        ([("head -1 a.py", "a\n"), ("ln -s a.py b.py; sed 1d c > b.py", ""), ("sed -n 2p a.py", "x\n")], {1: "a"}),
        ([("head -1 a.py", "a\n"), ("make", ""), ("sed -n 2p a.py", "x\n"), ("head -1 a.py", "y\n")], {1: "a"}),
        ([("head -1 a.py", "a\n"), ("git show HEAD~3:a.py | head -2", "x\ny\n")], {1: "a"}),
        ([("head -1 a.py", "a\n"), ("sed -n '2,9p' a.py; python run_tests.py", "b\nok\n")], {1: "a"}),
    ],
)
def test_shell_commands_give_these_lines_and_no_others(commands, expected):
    assert placed(replay_of(mini(*commands)), A) == expected


def test_a_diff_traces_back_what_was_seen_after_a_script():
    commands = [
        ("python -c \"open('a.py', 'w')\"", ""),
        ("sed -n '9p' a.py", "h\n"),
        ("git diff", diff("@@ -1,2 +1,3 @@\n a\n-b\n+x\n+y\n")),
    ]
    result = replay_of(mini(*commands))
    assert placed(result, A) == {1: "a", 2: "b", 8: "h"}
    assert result.changes[A].added_lines == ["x", "y"]
    assert not replay_of(codex(*commands)).files, "somebody's own checkout may have differed from the commit"


def test_uncommitted_work_is_the_start_and_the_commit_is_not():
    assert placed(replay_of(mini(("git diff", diff("@@ -1,2 +1,2 @@\n a\n-old\n+new\n")))), A) == {1: "a", 2: "new"}


def test_a_blob_id_proves_a_file_exact_and_restores_its_line_endings():
    blob = hashlib.sha1(b"blob 6\0a\r\nb\r\n").hexdigest()[:9]
    file = replay_of(mini(("sed -i 1d a.py", ""), ("git diff", diff("@@ -1,2 +1 @@\n-a\n b\n", blob)))).files[A]
    assert (file.complete, [span.lines for span in file.spans], file.blob_ids) == (True, [["a\r", "b\r"]], [blob])


@pytest.mark.parametrize(
    "making",
    [
        "echo x > made.txt",
        "touch made.txt",
        "python simulate_tests.py",
        "python -c \"open('made.txt', 'w')\"",
        "curl -o made.txt example.invalid",
        "tar xf data.tar",
    ],
)
def test_a_file_that_the_agent_may_have_made_is_not_of_the_start(making):
    assert "/app/made.txt" not in replay_of(mini((making, ""), ("cat made.txt", "x\n"), ("ls", "made.txt\n"))).files


@pytest.mark.parametrize(
    "making", ["mkdir -p site", "npx create-next-app site --use npm", "cd $DIR; mkdir site", "git clone host:site.git"]
)
def test_a_file_in_a_folder_that_the_agent_made_is_not_of_the_start(making):
    assert replay_of(mini((making, ""), ("cat site/a.py", "x\n"))).files == {}


def test_a_subshell_moves_nobody_else():
    assert placed(replay_of(mini(("(cd src && make); echo ---; head -1 a.py", "---\na\n"))), A) == {1: "a"}


def test_listings_show_files_but_not_folders():
    result = replay_of(
        mini(("ls -R", ".:\nREADME.md\nshop.egg-info\nsrc\n\n./src:\na.py\n"), ("find .git -type f", ".git/HEAD\n"))
    )
    assert (list(result.files), result.files_at_end) == (["/app/README.md", "/app/src/a.py"], 2)


def test_the_middle_that_a_scaffold_cut_out_loses_the_half_lines_and_the_count():
    document = mini(("cat a.py", ""))
    document["messages"][-1]["content"] = (
        "<returncode>0</returncode>\n<warning>Too long.</warning><output_head>\na\nhal\n</output_head>\n"
        "<elided_chars>\n9 characters elided\n</elided_chars>\n<output_tail>\nf\ny\nz\n\n</output_tail>"
    )
    result = replay_of(document)
    assert (placed(result, A), unplaced(result, A), result.files[A].complete) == ({1: "a"}, [["y", "z"]], False)


def test_doubled_blank_lines_do_not_shift_what_follows():
    result = replay_of(mini(("cat a.py", "import os\n\n\nimport sys\n\n\n\n\nmain()")))
    assert (placed(result, A), unplaced(result, A)) == ({1: "import os"}, [["import sys"], ["main()"]])


def test_a_patch_is_followed_and_a_failed_one_changes_nothing():
    patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a.py\n@@\n a\n-b\n c\n*** End Patch\nEOF"
    seen, later = ("head -3 a.py", "a\nb\nc\n"), ("sed -n 4p a.py", "e\n")
    result = replay_of(codex(seen, (patch, "Success. Updated the following files:\nM a.py\n"), later))
    assert placed(result, A) == {1: "a", 2: "b", 3: "c", 5: "e"}
    assert [(edit.start, edit.old, edit.new) for edit in result.changes[A].edits] == [(1, ["a", "b", "c"], ["a", "c"])]
    assert 4 in placed(replay_of(codex(seen, (patch, "apply_patch verification failed\n", 1), later)), A)


def test_a_unified_patch_is_followed():
    patch = "patch -p1 <<'EOF'\n--- a/a.py\n+++ b/a.py\n@@ -1,2 +1 @@\n-a\n b\nEOF"
    result = replay_of(mini(("head -2 a.py", "a\nb\n"), (patch, "patching file a.py\n"), ("sed -n 2p a.py", "c\n")))
    assert placed(result, A) == {1: "a", 2: "b", 3: "c"}


def test_a_recorded_original_gives_the_whole_file_and_its_end_state():
    arguments = {"file_path": A, "old_string": "b", "new_string": "x"}
    result = replay_of(claude_code(("Edit", arguments, "The file has been updated.", {"originalFile": "a\nb\nc"})))
    assert (result.files[A].complete, result.files[A].final_newline) == (True, False)
    assert (result.changes[A].final_text, result.changes[A].added_lines) == ("a\nx\nc", ["x"])


def test_the_search_tools_give_their_lines():
    claude = ("Grep", {"pattern": "g", "output_mode": "content", "-n": True}, "a.py:7:  g")
    opencode = ("grep", {"pattern": "g"}, f"Found 1 matches\n{A}:\n  Line 7:   g\n")
    assert placed(replay_of(claude_code(claude)), A) == placed(replay_of(openai(opencode)), A) == {7: "  g"}


def test_work_that_a_subagent_did_out_of_sight_ends_trust():
    read = ("Read", {"file_path": A}, "1\ta\n2\t")
    assert replay_of(claude_code(("Task", {"prompt": "Mend it."}, "Done."), read)).files == {}
    assert placed(replay_of(claude_code(("Task", {"subagent_type": "Explore"}, "Done."), read)), A) == {1: "a"}


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (VIEWED + "     1\ta\n     2\t\n", {1: "a"}),
        (VIEWED + "     1\ta\n     2\thal<response clipped><NOTE>More.</NOTE>f\n     3\tz\n", {1: "a"}),
        (
            "<NOTE>This file is too large to display entirely.</NOTE>\n"
            "     1 a\n     2 ... eliding lines 2-8 ...\n     9 i\n",
            {1: "a", 9: "i"},
        ),
    ],
)
def test_the_editors_own_additions_are_not_lines(result, expected):
    assert placed(replay_of(openai(("str_replace_editor", {"command": "view", "path": A}, result))), A) == expected


def test_a_viewer_that_expands_tabs_does_not_give_the_indented_lines_of_a_makefile():
    view = (
        "str_replace_editor",
        {"command": "view", "path": "/app/Makefile"},
        VIEWED + "     1\tall:\n     2\t        cc a.c\n",
    )
    assert placed(replay_of(openai(view)), "/app/Makefile") == {1: "all:"}


def test_a_windowed_edit_is_followed_and_a_refused_one_shows_the_original():
    refused = (
        f"Your proposed edit has introduced new syntax error(s).\n{window(9, 1, 'broken').partition('(Open')[0]}"
        f"This is the original code before your edit\n{window(9, 1, 'a')}"
    )
    calls = [
        ("bash", {"command": "edit 1:1\nbroken\nend_of_edit"}, refused),
        ("bash", {"command": "edit 2:2\nx\ny\nend_of_edit"}, window(10, 1, "a", "x", "y", "c")),
    ]
    assert placed(replay_of(openai(*calls)), A) == {1: "a", 3: "c"}


def test_a_wrapped_row_is_a_gap_and_a_screen_never_proves_a_file_complete():
    result = replay_of(terminus((["cat a.py"], screen(f"{PROMPT}cat a.py", "a", "w" * 160, "rest", "c"))))
    assert (placed(result, A), unplaced(result, A), result.files[A].complete) == ({1: "a"}, [["c"]], False)


def test_a_prompt_is_found_behind_output_whoever_the_user_is():
    prompt = "(env) agent@box:/app$ "
    shown = f"New Terminal Output:\n{prompt}cat a.py\nx = X{prompt}echo y\ny\n{prompt}\n"
    assert placed(replay_of(terminus((["cat a.py", "echo y"], shown), prompt=prompt)), A) == {1: "x = X"}


def test_an_echoed_heredoc_is_not_output_and_a_prompt_may_follow_an_unended_line():
    commands = ["cat > b.py <<EOF\nx\nEOF", "cat a.py"]
    shown = f"New Terminal Output:\n{PROMPT}cat > b.py <<EOF\n> x\n> EOF\n{PROMPT}cat a.py\nlast{PROMPT}\n"
    result = replay_of(terminus((commands, shown)))
    assert (list(result.files), placed(result, A), result.changes["/app/b.py"].final_text) == ([A], {1: "last"}, "x\n")


@pytest.mark.parametrize(
    "answer", ["Previous response had parsing errors:\nERROR", "New Terminal Output:\n(Pdb) sed -i 1d a.py\n(Pdb)\n"]
)
def test_keys_that_never_reached_the_shell_change_nothing(answer):
    result = replay_of(terminus((["sed -i 1d a.py"], answer), (["head -1 a.py"], screen(f"{PROMPT}head -1 a.py", "a"))))
    assert placed(result, A) == {1: "a"}


def test_commands_that_double_a_file_at_each_step_stay_cheap():
    doubling = [("cat a.py >> b.py; cat b.py >> a.py", ""), ("mv a.py c.py; mv c.py a.py", "")] * 60
    assert replay_of(mini(("echo x > a.py; echo y > b.py", ""), *doubling)).changes[A].final_text is None
