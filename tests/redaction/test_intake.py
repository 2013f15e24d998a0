"""Secrets that replay has taken apart."""

import base64
import json
import random

import pytest

from terminal_universe.errors import Rejection
from terminal_universe.stages.intake import take_in_text
from tests.replay.transcripts import claude_code, codex

PASSWORD = "ZINl91" + "huSS6AZP"
TOKEN = "ghp_" + "i0VpEBOWfbZAVaBSo63bbH6xnAbnBEoonCrb"
BODY = [base64.b64encode(random.Random(size).randbytes(size)).decode() for size in (48, 51, 54, 57, 10)]
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
KEY = [BEGIN, *BODY, END]
ARMOUR = ("grep -n PRIVATE conf.txt", f"1:{BEGIN}\n7:{END}\n")
VARIABLE = ["- name: DB_PASSWORD", f"  value: {PASSWORD}"]
SED = f"sed -i s/CHANGEME/{PASSWORD}/ "


def text(lines):
    return "\n".join(lines) + "\n"


def bash(command, output=""):
    return "Bash", {"command": command}, output.strip()


def edit(path, old, new):
    return "Edit", {"file_path": path, "old_string": old, "new_string": new}, f"The file {path} has been updated."


def stored(document):
    return take_in_text(json.dumps(document)).model_dump_json()


CASES = {
    "a key found and then read": codex(ARMOUR, ("cat conf.txt", text(KEY))),
    "the same with no place": claude_code(bash(*ARMOUR), bash("cat conf.txt", text(KEY))),
    "a key in parts": codex(*((f"sed -n {n},{n + 1}p deploy", text(KEY[n - 1 : n + 1])) for n in (1, 3, 5))),
    "the middle of a key": claude_code(bash(*ARMOUR), bash("tail -n 5 conf.txt | head -n 4", text(BODY[1:]))),
    "a new key for an old one": claude_code(bash(*ARMOUR), edit("conf.txt", "old", text(BODY))),
    "a name and then its value": codex(("grep -n DB_ d.yaml", f"1:{VARIABLE[0]}\n"), ("cat d.yaml", text(VARIABLE))),
    "a value with no place": claude_code(
        bash("grep -n DB_ d.yaml", f"9:{VARIABLE[0]}"), bash("tail -n 2 d.yaml", text(VARIABLE))
    ),
    "an edit, read later": claude_code(edit("a.ini", "CHANGEME", PASSWORD), bash("cat a.ini", f"password={PASSWORD}")),
    "an edit, read earlier": claude_code(bash("tail a.py", "PASSWORD = 'todo'"), edit("a.py", "todo", PASSWORD)),
    "an edit, never read": claude_code(edit(".env", "CHANGEME", PASSWORD)),
    "an edit that takes it out": claude_code(edit(".env", PASSWORD, "CHANGEME")),
    "sed, read later": codex((SED + "a.ini", ""), ("cat a.ini", f"password={PASSWORD}\n")),
    "sed, never read": codex((SED + ".env", "")),
}


@pytest.mark.parametrize("name", CASES)
def test_no_part_of_a_secret_is_stored(name):
    seed = stored(CASES[name])
    assert "REDACTED" in seed
    assert [secret for secret in (PASSWORD, *BODY) if secret in seed] == []


@pytest.mark.parametrize(
    ("value", "later"), [("production", ""), ("gpt-4o-mini", ""), ("x7Kq92mZp", "BUILD=x7Kq92mZp")]
)
def test_an_ordinary_value_put_into_an_env_file_stays(value, later):
    assert "REDACTED" not in stored(claude_code(edit(".env", "CHANGEME", value), bash("tail .env", later)))


@pytest.mark.parametrize("padding", [0, 150, 170])
def test_notes_and_errors_never_hold_a_part_of_a_token(padding):
    name = f"{'z' * padding} {TOKEN}"
    assert TOKEN[:12] not in stored({"messages": [{"role": "user", "content": "Go."}, {"role": name}]})
    with pytest.raises(Rejection) as refusal:
        stored({name: 1})
    assert TOKEN[:12] not in refusal.value.message
