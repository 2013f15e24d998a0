"""Replay's cost beside that of json.loads, its use of cores, its memory, its growth with length, and its start-up.

    python benchmarks/replay.py CORPUS...

CORPUS is any folder or file of uncompressed JSON trajectories. Exits with 1 if a bound is passed.
"""

import argparse
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

from terminal_universe.errors import Rejection
from terminal_universe.replay.replayer import replay
from terminal_universe.trajectories.reading import read_trajectory
from terminal_universe.trajectories.sources import Row, read_rows, rows_from_text

TU = [str(Path(sys.executable).with_name("tu")), "replay", "--json"]
REPEATS = 5


def least_cpu(work):
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return min(seconds)


def trajectories(corpus):
    for row in (row for location in corpus for row in read_rows(location) if isinstance(row, Row)):
        with suppress(Rejection):
            read_trajectory(row)
            yield row


def files_of(rows):
    """The plain JSON files that hold the rows, and the places that were read to get them."""
    places = dict.fromkeys(Path(re.sub(r"[:#]\d+$", "", row.place)) for row in rows)
    files = [file for place in places for file in (sorted(place.iterdir()) if place.is_dir() else [place])]
    return files, list(map(str, places))


def decode(file):
    data = file.read_bytes()
    for text in data.split(b"\n") if file.suffix in (".jsonl", ".txt") else [data]:
        with suppress(ValueError):
            json.loads(text)


def cost_against_json(rows):
    """Both sides read the same files. The second figure is for all of `tu replay --json`, workers included."""
    files, places = files_of(rows)

    def decode_all():
        for file in files:
            decode(file)

    def replay_all():
        for row in (row for place in places for row in read_rows(place)):
            replay(read_trajectory(row))

    decoding, replaying = least_cpu(decode_all), least_cpu(replay_all)
    command = run_tu(*places * REPEATS)[1] / REPEATS
    size = sum(file.stat().st_size for file in files) / 1e6
    print(f"{len(rows)} trajectories, {size:.0f} MB: json.loads {decoding:.3f} s, replay {replaying:.2f} s of CPU")
    return replaying / decoding, command / decoding


def output_of(command):
    """Its notes on the rows are shown only if it fails."""
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode(errors="replace"))
    return done.stdout


def run_tu(*paths):
    """Wall seconds, CPU seconds and the largest process's peak memory in MB."""
    # A child starts with its parent's peak, so a small parent stands in between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    peak = output_of([sys.executable, "-Sc", measure, *TU, *paths])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return time.perf_counter() - start, cpu, int(peak) / 1024


def at_scale(rows, folder):
    documents = (row.decode().document for row in rows)
    lines = [json.dumps(d) + "\n" for d in documents if isinstance(d, dict) and "messages" in d]
    lines = sorted(lines, key=len)[: max(1, len(lines) // 2)]
    peaks = []
    for count in (1_000, 10_000):
        with (path := folder / "rows.jsonl").open("w") as file:
            file.writelines(islice(cycle(lines), count))
        wall, cpu, peak = run_tu(path)
        print(f"{count:,} rows, {path.stat().st_size / 1e6:.0f} MB: {wall:.1f} s, {cpu:.1f} s of CPU, {peak:.0f} MB")
        peaks.append(peak)
    return peaks[1] / peaks[0], cpu / wall


def long_run(steps):
    """Ever more files are listed and read, while one is read and edited throughout."""
    messages = [{"role": "user", "content": "Tidy up."}]
    for step in range(steps):
        shown = "".join(f"line {number}\n" for number in range(1, 41))
        command, output = [
            (f"cat src/part{step}.py", shown),
            (f"sed -i '{41 + step % 200}s/old{step}/new/' main.py", ""),
            ("head -n 40 main.py", shown),
            (f"ls src/sub{step}", "a.py\nb.py\n"),
            (f"python -c \"open('out{step}.txt', 'w')\"", ""),
        ][step % 5]
        messages.append({"role": "assistant", "content": f"```bash\n{command}\n```"})
        messages.append({"role": "user", "content": f"<returncode>0</returncode>\n<output>\n{output}</output>"})
    return json.dumps({"messages": messages})


def growth_with_length():
    def seconds(steps):
        (row,) = rows_from_text(long_run(steps), "long")
        return least_cpu(lambda: replay(read_trajectory(row)))

    short, long = seconds(1_000), seconds(10_000)
    print(f"one trajectory: 1,000 steps {short:.2f} s, 10,000 steps {long:.2f} s of CPU")
    return long / short / 10


def start_up(folder):
    (path := folder / "small.json").write_text(long_run(20))
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        output_of([*TU, path])
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", nargs="+")
    rows = list(trajectories(parser.parse_args().corpus))
    with tempfile.TemporaryDirectory() as folder:
        cost, command_cost = cost_against_json(rows)
        memory, busy = at_scale(rows, Path(folder))
        figures = [
            ("CPU against json.loads", cost, 8),
            ("the same for the whole command", command_cost, 8),
            ("memory at 10,000 rows against 1,000", memory, 1.2),
            ("share of the cores left idle", 1 - busy / len(os.sched_getaffinity(0)), 0.25),
            ("cost of a step at 10,000 steps against 1,000", growth_with_length(), 1.5),
            ("seconds for one small file", start_up(Path(folder)), 0.5),
        ]
    for name, figure, bound in figures:
        print(f"{name:46}{figure:6.2f}  (at most {bound})")
    return int(any(figure > bound for _, figure, bound in figures))


if __name__ == "__main__":
    sys.exit(main())
