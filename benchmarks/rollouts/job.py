"""The standard job: a pod, TURNS short commands that each print about 2 KB, and then pytest."""

TURNS = 30
COMMAND = "mkdir -p /app; echo step >> /app/log.txt; seq -s ' ' 500"
INSTRUCTION = f"Append {TURNS} lines to /app/log.txt."
TEST = f"def test_log():\n    assert len(open('/app/log.txt').readlines()) == {TURNS}\n"
