"""Damage that a trajectory survives is told to the user."""

from tests.support import greeter
from tests.support.endpoint import endpoint
from tests.support.local import model_variables, tu


def test_a_cut_off_line_and_a_path_that_climbs_out_are_named_and_the_rest_goes_on(tmp_path):
    climbing = greeter.trajectory().replace("/srv/greeter/.env", "../../etc/climbed")
    (tmp_path / "session.jsonl").write_text(climbing + '{"type": "assistant", "mess')
    options = ["--sandbox=bubblewrap", "--mode=Intent", "--attempts=0", "--min-files=1", "--min-lines=1"]
    with endpoint(greeter.script()) as server:
        done = tu("run", tmp_path / "session.jsonl", "--out", tmp_path / "out", *options, env=model_variables(server))
    warnings = "\n".join(line for line in done.stderr.splitlines() if "warning" in line)
    assert "climbed" in warnings
    assert "cut off" in warnings
    assert "1 of 1 tasks kept" in done.stderr
    assert "climbed" not in str([asked.body for asked in server.asked])
