"""Containers and places, as people really keep them."""

import gzip
import json
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pyarrow
import pyarrow.parquet
import pytest

from terminal_universe.errors import Rejection
from terminal_universe.replay.seed import seed_from_row
from terminal_universe.trajectories.sources import Fault, read_rows, rows_from_text
from tests.replay import transcripts
from tests.support import needs

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ROWS = [transcripts.mini((f"cat {name}.py", "größe = 1\n")) for name in "abc"]
SESSION = transcripts.claude_code(("Read", {"file_path": "/app/a.py"}, "1\tgröße = 1\n2\t"))


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def as_parquet(rows):
    sink = pyarrow.BufferOutputStream()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), sink, row_group_size=2)
    return sink.getvalue().to_pybytes()


def outcomes(location, **options):
    """For each row, the lines recovered by file, or the place and reason of its fault."""
    found = []
    for row in read_rows(str(location), **options):
        try:
            files = None if isinstance(row, Fault) else seed_from_row(row).files
        except Rejection as error:
            row, files = Fault(row.place, error.reason, error.message), None
        if files is None:
            found.append((row.place.rpartition("/")[2], row.reason))
        else:
            found.append({name: [line for s in file.spans for line in s.lines] for name, file in files.items()})
    return found


def saved(folder, name, data):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


A, B, C = ({f"{name}.py": ["größe = 1"]} for name in "abc")
SAVED_AS = {
    "plain": str.encode,
    "with a BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "no last line feed": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zstd": lambda text: zstd.compress(text.encode()),
}
LAID_OUT_AS = {
    "lines": as_lines,
    "an array": json.dumps,
    "a pretty array": lambda records: json.dumps(records, indent=2),
    "pretty values": lambda records: "\n".join(json.dumps(record, indent=2) for record in records),
}


@pytest.mark.parametrize("layout", LAID_OUT_AS)
@pytest.mark.parametrize("form", SAVED_AS)
def test_rows_and_sessions_read_the_same_however_they_were_saved(tmp_path, form, layout):
    assert outcomes(saved(tmp_path, "rows", SAVED_AS[form](LAID_OUT_AS[layout](ROWS)))) == [A, B, C]
    assert outcomes(saved(tmp_path, "session", SAVED_AS[form](LAID_OUT_AS[layout](SESSION)))) == [A]


def test_bare_message_lists_may_stand_one_on_each_line(tmp_path):
    assert outcomes(saved(tmp_path, "rows.jsonl", as_lines(row["messages"] for row in ROWS))) == [A, B, C]


def test_parquet_is_read_whether_messages_are_structs_or_json_text(tmp_path):
    assert outcomes(saved(tmp_path, "a.parquet", as_parquet(ROWS))) == [A, B, C]
    as_text = [{"messages": json.dumps(row["messages"])} for row in ROWS]
    assert outcomes(saved(tmp_path, "b.parquet", as_parquet(as_text))) == [A, B, C]


def test_an_array_much_larger_than_the_limit_streams(tmp_path):
    padded = [{**row, "padding": "x" * 900_000} for row in ROWS]
    assert outcomes(saved(tmp_path, "rows.json", json.dumps(padded)), max_bytes=10**6) == [A, B, C]


@pytest.mark.parametrize("damaged", [0, 1, 2])
def test_a_damaged_row_is_reported_with_its_line_and_the_rest_go_on(tmp_path, damaged):
    lines, expected = as_lines(ROWS).splitlines(), [A, B, C]
    lines[damaged], expected[damaged] = lines[damaged][:150], (f"rows.jsonl:{damaged + 1}", "CutOff")
    assert outcomes(saved(tmp_path, "rows.jsonl", "\n".join(lines))) == expected


@pytest.mark.parametrize("stray", ["```json", "// my run"])
@pytest.mark.parametrize("document", [ROWS, ROWS[0]], ids=["array", "object"])
def test_a_stray_line_above_pretty_printed_json_is_one_fault_that_names_it(stray, document):
    (fault,) = rows_from_text(f"\n{stray}\n{json.dumps(document, indent=2)}", "inline")
    assert fault.message.startswith("line 2 stands before the JSON")


def test_a_row_over_the_limit_is_refused_and_the_rest_go_on(tmp_path):
    path = saved(tmp_path, "rows.jsonl", as_lines([ROWS[0], {**ROWS[1], "padding": "x" * 9000}, ROWS[2]]))
    assert outcomes(path, max_bytes=2000) == [A, ("rows.jsonl:2", "TooLarge"), C]


def test_a_sessions_cut_off_last_line_is_noted():
    (row,) = rows_from_text(as_lines(SESSION) + '{"type": "assistant", "mess', "inline")
    seed = seed_from_row(row)
    assert (list(seed.files), seed.notes) == (["a.py"], ["line 4 is cut off and was skipped"])


def test_views_after_a_lost_line_of_a_session_are_not_trusted():
    calls = [("Bash", {"command": "sed -i 1d a.py"}, ""), ("Bash", {"command": "cat -n a.py"}, "     1\tsecond")]
    lines = as_lines(transcripts.claude_code(*calls)).splitlines()
    lines[1] = lines[1][:40]
    (row,) = rows_from_text("\n".join(lines), "inline")
    seed = seed_from_row(row)
    assert ([file.spans for file in seed.files.values() if file.spans], seed.notes) == (
        [],
        ["line 2 is damaged and was skipped"],
    )


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "NotATrajectory"),
        (b"Dear reader,\n", "NotATrajectory"),
        (bytes(range(256)), "NotATrajectory"),
        (b'{"name": "package", "version": 1}', "NotATrajectory"),
        (b"[]", "NotATrajectory"),
        (b"[1, 2]", "NotATrajectory"),
        (json.dumps(ROWS[0], indent=1)[:200].encode(), "CutOff"),
        (json.dumps(ROWS[0]["messages"])[:200].encode(), "CutOff"),
        (gzip.compress(as_lines(ROWS).encode())[:60], "CutOff"),
        (as_parquet(ROWS)[:200], "Unreadable"),
        (b'{"messages": ' + b"[" * 100_000, "Unreadable"),
        (json.dumps({"messages": [{"role": "assistant", "content": "Hello."}]}).encode(), "NoRequest"),
        (as_lines(SESSION * 5000).encode(), "TooLarge"),
        (json.dumps({**ROWS[0], "padding": "x" * 10**6}, indent=1).encode(), "TooLarge"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_by_its_cause(tmp_path, data, reason):
    assert outcomes(saved(tmp_path, "input.json", data), max_bytes=500_000) == [("input.json", reason)]


def test_a_missing_path_and_an_empty_folder_are_faults(tmp_path):
    assert outcomes(tmp_path / "absent") == [("absent", "Unreadable")]
    assert outcomes(tmp_path) == [(tmp_path.name, "NotATrajectory")]


def test_a_folder_gives_one_row_for_a_session_and_its_subagents(tmp_path):
    session = transcripts.claude_code(("Task", {"prompt": transcripts.REQUEST}, "Done."))
    saved(tmp_path, "project/s1.jsonl", as_lines(session))
    saved(tmp_path, "project/s1/subagents/agent-1.jsonl", as_lines({**r, "isSidechain": True} for r in SESSION))
    saved(tmp_path, "project/s1/subagents/agent-1.meta.json", "{}")
    saved(tmp_path, "project/notes.md", "Not for reading.")
    assert outcomes(tmp_path) == outcomes(tmp_path / "project/s1.jsonl") == [A]


@contextmanager
def serving(answer):
    """`answer(path, query)` gives a body, or None for 404. Ranges are honoured."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            body = answer(unquote(address.path), unquote(address.query))
            size, wanted = len(body or b""), self.headers["Range"]
            self.send_response(404 if body is None else 206 if wanted else 200)
            if body and wanted:
                first, last = (int(end or size) for end in wanted.removeprefix("bytes=").split("-"))
                body = body[first : last + 1]
                self.send_header("Content-Range", f"bytes {first}-{first + len(body) - 1}/{size}")
            self.send_header("Content-Length", str(len(body or b"")))
            self.send_header("Last-Modified", "Mon, 05 Jan 2026 10:00:00 GMT")
            self.send_header("ETag", '"1"')
            self.end_headers()
            self.wfile.write(body if body and self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


STORED = {"runs/1.jsonl.gz": gzip.compress(as_lines(ROWS[:1]).encode()), "runs/2.parquet": as_parquet(ROWS[1:])}


def test_a_prefix_or_an_object_in_a_store_is_read(monkeypatch):
    def answer(path, query):
        if "list-type" not in query:
            return STORED.get(path.removeprefix("/bucket/"))
        entry = "<Contents><Key>{}</Key><Size>{}</Size><LastModified>2026-01-05T10:00:00Z</LastModified></Contents>"
        entries = "".join(entry.format(key, len(data)) for key, data in STORED.items() if "prefix=runs" in query)
        return f"<ListBucketResult>{entries}</ListBucketResult>".encode()

    with serving(answer) as url:
        for name, value in {
            "ENDPOINT": url,
            "ALLOW_HTTP": "true",
            "ACCESS_KEY_ID": "a",
            "SECRET_ACCESS_KEY": "b",
        }.items():
            monkeypatch.setenv(f"AWS_{name}", value)
        assert outcomes("s3://bucket/runs") == [A, B, C]
        assert outcomes("s3://bucket/runs/2.parquet") == [B, C]
        assert outcomes("s3://bucket/absent") == [("absent", "NotATrajectory")]


def test_a_data_set_on_a_hub_is_read(tmp_path):
    def answer(path, _):
        if "/resolve/" in path:
            return STORED.get(path.partition("/resolve/main/")[2])
        if "/tree/" in path:
            files = [{"type": "file", "path": key, "size": len(data), "oid": "1"} for key, data in STORED.items()]
            return json.dumps([{"type": "directory", "path": "runs", "oid": "2"}, *files]).encode()
        return json.dumps({"id": "shop/runs"}).encode() if path.startswith("/api/datasets/shop/runs") else None

    with serving(answer) as url:  # The client reads its address once, on import.
        program = "import sys; from terminal_universe.cli.main import main; sys.exit(main())"
        environment = {"HF_ENDPOINT": url, "HOME": str(tmp_path), "HF_HUB_DISABLE_TELEMETRY": "1"}
        printed = needs.run(
            sys.executable, "-c", program, "replay", "--json", "hf://datasets/shop/runs", env=environment
        )
    assert [list(json.loads(line)["files"]) for line in printed.splitlines()] == [[f"/app/{n}.py"] for n in "abc"]


LINE_BY_LINE = {
    "rows": ("", [json.dumps(row) for row in ROWS], "\n", ""),
    "lists of messages": ("", [json.dumps(row["messages"]) for row in ROWS], "\n", ""),
    "an array": ("[\n", [json.dumps(row) for row in ROWS], ",\n", "\n]"),
    "a pretty array": ("[\n", [json.dumps([row], indent=2)[2:-2] for row in ROWS], ",\n", "\n]"),
}


@pytest.mark.parametrize("layout", LINE_BY_LINE)
@pytest.mark.parametrize("damaged", [0, 1, 2])
def test_wherever_a_row_is_cut_the_others_are_read(tmp_path, layout, damaged):
    opening, rows, between, closing = LINE_BY_LINE[layout]
    for cut in (at + 1 for at, sign in enumerate(rows[damaged][:-1]) if at > 3 and sign in '{}[],:"'):
        text = opening + between.join([*rows[:damaged], rows[damaged][:cut], *rows[damaged + 1 :]]) + closing
        found = outcomes(saved(tmp_path, "rows.json", text))
        assert found.pop(damaged)[0].endswith(str(damaged + 1)), cut
        assert found == [row for at, row in enumerate([A, B, C]) if at != damaged], cut


@pytest.mark.parametrize("damaged", [0, 1])
def test_an_array_that_lost_a_record_is_not_taken_for_a_whole_session(tmp_path, damaged):
    lines = as_lines(SESSION).splitlines()
    lines[damaged] = lines[damaged][:20]
    found = outcomes(saved(tmp_path, "session.json", "[\n" + ",\n".join(lines) + "\n]"))
    assert [reason for _, reason in found] == ["Unreadable"]


def test_a_document_with_a_message_on_each_line_is_one_row(tmp_path):
    text = '{"messages": [\n' + ",\n".join(map(json.dumps, ROWS[0]["messages"])) + "\n]}"
    assert outcomes(saved(tmp_path, "run.json", text)) == [A]
