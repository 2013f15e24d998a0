import base64
import random

import pytest

from terminal_universe.api.seed import Change, Seed, SeedFile, Span
from terminal_universe.redaction.seeds import redact_seed

PASSWORD = "Plum" + "-otter-" + "77"


def file(*lines):
    return SeedFile(spans=[Span(start=1, lines=list(lines), step=1)])


def seed_of(files, kind=Seed, **fields):
    defaults = {"format": "claude-code", "root": "/srv/shop", "requests": [], "files_at_end": 1, "lines_at_end": 1}
    return kind(files=files, **defaults | fields)


def redacted_lines(path, *lines):
    return redact_seed(seed_of({path: file(*lines)})).files[path].spans[0].lines


def test_a_secret_found_in_one_place_is_replaced_in_all():
    seed = seed_of(
        {"notes.md": file(f"try {PASSWORD}", "")},
        requests=[f"It fails with\n{PASSWORD}", "Why?"],
        outside_files={"/home/dev/.env": file(f"DB_PASSWORD={PASSWORD}")},
        changes={"db.py": Change(added_lines=[f'connect("{PASSWORD}")'])},
    )
    redacted = redact_seed(seed)
    expected = Seed.model_validate_json(seed.model_dump_json().replace(PASSWORD, "REDACTED"))
    assert redacted == expected.model_copy(update={"secrets_replaced": 1})
    assert redact_seed(redacted) == redacted
    assert PASSWORD in seed.requests[0]


def test_a_field_added_later_is_covered():
    class Later(Seed):
        notes: dict[str, list[tuple[int, str]]]

    seed = seed_of({".env": file(f"DB_PASSWORD={PASSWORD}")}, Later, notes={PASSWORD: [(1, PASSWORD)]})
    assert redact_seed(seed).notes == {"REDACTED": [(1, "REDACTED")]}


def test_files_whose_names_differ_only_in_a_secret_are_both_kept():
    files = {".env": file(f"A_PASSWORD={PASSWORD}", "B_PASSWORD=sunshine"), PASSWORD: file("a"), "sunshine": file("b")}
    assert list(redact_seed(seed_of(files)).files) == [".env", "REDACTED", "REDACTED_"]


def test_a_short_password_is_replaced_only_as_a_whole_word():
    assert redacted_lines(".env", "DB_PASSWORD=otter", "# otter, plotter")[1] == "# REDACTED, plotter"


def test_a_password_from_a_url_is_also_replaced_in_its_plain_spelling():
    assert redacted_lines("a.md", "mysql://kim:Plum%4077@db", "Plum@77") == ["mysql://kim:REDACTED@db", "REDACTED"]


@pytest.mark.parametrize(
    ("path", "line"),
    [
        (".netrc", "  password @@"),
        (".pgpass", "db:5432:shop:kim:@@"),
        (".pypirc", "password = @@"),
        ("compose.yaml", "  POSTGRES_PASSWORD: @@ # ours"),
        ("secrets/db", "@@"),
        ("tests/.env", "DB_PASSWORD=@@"),
        ("settings.py", "    'PASSWORD': '@@',"),
    ],
)
def test_a_plain_word_is_a_secret_where_the_file_says_so(path, line):
    assert redacted_lines(path, line.replace("@@", "sunshine")) == [line.replace("@@", "REDACTED")]


def test_a_passphrase_is_replaced_with_its_spaces():
    assert redacted_lines("app.ini", "passphrase = plum otter lamp") == ["passphrase = REDACTED"]


def test_the_middle_of_a_key_file_is_replaced():
    body = [base64.b64encode(random.Random(seed).randbytes(48)).decode() for seed in range(3)]
    assert redacted_lines("deploy/id_ed25519", *body) == ["REDACTED"] * 3
    assert redacted_lines("logo.b64", *body) == body


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("tests/test_login.py", 'login("kim", password="hunter22")'),
        ("locales/de.yml", "password: Kennwort"),
        ("compose.yaml", "POSTGRES_PASSWORD: shop"),
        ("values.yaml", "existingSecret: db-login"),
        ("values.yaml", "password: *shared"),
    ],
)
def test_fixtures_labels_and_names_are_left_alone(path, line):
    assert redacted_lines(path, line) == [line]
