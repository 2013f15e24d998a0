import asyncio
import errno
import random

import pytest

from tests.support.sandboxes import output_of

pytestmark = pytest.mark.asyncio(loop_scope="module")

ODD_NAMES = [
    "-rf",
    "a b",
    "new\nline",
    "'\"$(touch x)`",
    "é✓",
    "\udcff\udcfe",
    "back\\slash",
    "*",
    "\x01\x7f",
    "n" * 255,
]


async def test_the_shell_starts_in_the_workspace_and_keeps_its_folder_and_variables(sandbox):
    assert await output_of(sandbox, "pwd; cd /tmp; kept=1; declare -a list=(a b); greet() { echo hi; }") == "/app\n"
    assert await output_of(sandbox, "echo $PWD $kept ${list[1]}; greet") == "/tmp 1 b\nhi\n"


async def test_a_failing_command_is_a_result_with_both_outputs_in_order(sandbox):
    result = await sandbox.run("echo a; echo b >&2; echo c >/dev/stdout; printf d; (exit 7)", timeout_seconds=30)
    assert (result.output, result.exit_code, result.shell_restarted) == (b"a\nb\nc\nd", 7, False)


@pytest.mark.parametrize("command", ["echo 'open", "if true; then", "cat <<END", "break", "a\0b", "echo \ud800"])
async def test_a_malformed_command_leaves_the_shell_as_it_was(sandbox, command):
    await output_of(sandbox, "kept=2")
    await sandbox.run(command, timeout_seconds=30)
    assert await output_of(sandbox, "echo $kept") == "2\n"


@pytest.mark.parametrize("size", [0, 1, 4069, 4070, 4095, 4096, 4097, 65510, 65536, 100_000])
@pytest.mark.parametrize("alphabet", [range(256), range(1, 256)])
async def test_output_is_exact_at_every_size(sandbox, size, alphabet):
    data = bytes(random.Random(size).choices(alphabet, k=size))
    await sandbox.write_file("/tmp/data", data)
    assert (await sandbox.run("cat /tmp/data", timeout_seconds=30)).output == data


@pytest.mark.parametrize("count", [18_600, 300_000])
async def test_long_output_keeps_its_head_and_tail_and_counts_the_rest(sandbox, count):
    whole = "".join(f"{number}\n" for number in range(1, count + 1))
    expected = f"{whole[:50_000]}\n[{len(whole) - 100_000} bytes left out]\n{whole[-50_000:]}"
    assert await output_of(sandbox, f"seq {count}") == expected


async def test_a_command_may_be_longer_than_an_argument(sandbox):
    assert await output_of(sandbox, f"wc -c <<'END'\n{'x' * 500_000}\nEND") == "500001\n"


async def test_a_command_that_reads_stdin_finds_it_empty(sandbox):
    assert await output_of(sandbox, "cat; read line || echo empty") == "empty\n"


@pytest.mark.parametrize("endless", ["sleep 999", "while :; do :; done", "f() { while :; do sleep 1; done; }; f"])
async def test_a_time_out_keeps_the_output_the_shell_and_earlier_jobs(sandbox, endless):
    await output_of(sandbox, "cd /var; sleep 998 & earlier=$!")
    result = await sandbox.run(f"echo before; {endless}; touch /tmp/after", timeout_seconds=0.4)
    assert (result.output, result.exit_code, result.shell_restarted) == (b"before\n", None, False)
    assert (
        await output_of(sandbox, "kill $earlier && ! pgrep -f 'sleep 99[9]' && [ ! -e /tmp/after ] && pwd") == "/var\n"
    )


async def test_a_flood_is_capped_inside_the_sandbox(sandbox):
    result = await sandbox.run("yes", timeout_seconds=0.6)
    assert result.exit_code is None and len(result.output) < 100_100 and b"bytes left out" in result.output
    assert int(await output_of(sandbox, "du -sm /.tu/state | cut -f1")) < 5


@pytest.mark.parametrize("delay", [0, 0.3])
async def test_a_background_child_delays_nothing_and_is_not_heard_later(sandbox, delay):
    command = (
        f"(until [ -e /tmp/go{delay} ]; do sleep 0.02; done; seq 99999 && rm /tmp/go{delay}) & sleep {delay}; echo a"
    )
    assert await output_of(sandbox, command) == "a\n"
    assert await output_of(sandbox, f"touch /tmp/go{delay}; wait $! && echo b") == "b\n"


@pytest.mark.parametrize(
    ("command", "code"),
    [("exit 3", 3), ("kill -9 $$", 137), ("set -e; false", 1), ("exec true", 0), ("kill -9 0", 137)],
)
async def test_a_command_that_ends_its_shell_is_followed_by_a_fresh_one(sandbox, command, code):
    result = await sandbox.run(f"cd /tmp; kept=3; echo last; {command}", timeout_seconds=30)
    assert (result.output, result.exit_code, result.shell_restarted) == (b"last\n", code, True)
    assert await output_of(sandbox, "echo $PWD $kept") == "/app\n"


async def test_a_command_that_kills_every_process_runs_once_and_the_sandbox_goes_on(sandbox):
    result = await sandbox.run("echo x >>/tmp/killed; pkill -9 bash; sleep 5", timeout_seconds=30)
    assert (result.exit_code, result.shell_restarted) == (137, True)
    assert await output_of(sandbox, "cat /tmp/killed") == "x\n"


@pytest.mark.parametrize("program", ["cat", "head", "dd", "tail"])
async def test_a_command_that_kills_the_carriers_of_its_output_still_has_a_result(sandbox, program):
    assert (await sandbox.run(f"sleep 0.4; pkill -x {program}; (exit 6)", timeout_seconds=30)).exit_code == 6
    assert await output_of(sandbox, "echo next") == "next\n"


async def test_shell_options_and_redefined_builtins_do_not_break_the_next_command(sandbox):
    await output_of(sandbox, "set -uC; IFS=x; PATH=/none; read() { :; }; printf() { :; }; exec >/dev/null")
    assert await output_of(sandbox, "echo alive") == "alive\n"
    await sandbox.run("exit", timeout_seconds=30)


async def test_a_script_is_untouched_by_the_shell_and_keeps_its_streams_apart(sandbox):
    await output_of(sandbox, "cd /tmp; export leaked=1")
    result = await sandbox.script('echo "$PWD$leaked"; printf "[%s]" "$@"; cat >&2; exit 4', *ODD_NAMES, stdin=b"a\0b")
    assert result.stdout.decode(errors="surrogateescape") == "/app\n" + "".join(f"[{name}]" for name in ODD_NAMES)
    assert (result.stderr, result.exit_code, result.truncated) == (b"a\0b", 4, False)


async def test_a_script_is_cut_at_its_limits(sandbox):
    assert not (await sandbox.script("printf 12345", max_bytes=5)).truncated
    long = await sandbox.script("seq 999999", max_bytes=5)
    assert (long.stdout, long.truncated, long.exit_code) == (b"1\n2\n3", True, 0)
    slow = await sandbox.script("echo a; sleep 999", timeout_seconds=0.3)
    assert (slow.stdout, slow.exit_code) == (b"a\n", None)


async def test_processes_start_with_no_signal_ignored(sandbox):
    probe = "trap -p INT QUIT HUP PIPE TERM"
    assert (await sandbox.script(probe)).stdout == b""
    assert await output_of(sandbox, f"bash -c '{probe}'") == ""


async def test_requests_made_at_once_each_get_their_own_answer(sandbox):
    outputs = await asyncio.gather(*(output_of(sandbox, f"echo {number}") for number in range(100)))
    assert outputs == [f"{number}\n" for number in range(100)]


@pytest.mark.parametrize("name", ODD_NAMES, ids=range(len(ODD_NAMES)))
async def test_a_file_may_have_any_name(sandbox, name):
    await sandbox.write_file(f"{name}/{name}", b"\0\r\n\xff")
    assert await sandbox.read_file(f"/app/{name}/{name}", max_bytes=4) == b"\0\r\n\xff"


async def test_a_huge_file_arrives_whole(sandbox):
    data = random.Random(0).randbytes(48 * 2**20)
    await sandbox.write_file("/tmp/huge", data)
    assert await sandbox.read_file("/tmp/huge", max_bytes=len(data)) == data


async def test_writing_keeps_a_files_mode(sandbox):
    await output_of(sandbox, "echo old >/tmp/tool; chmod 750 /tmp/tool")
    await sandbox.write_file("/tmp/tool", b"")
    assert await output_of(sandbox, "stat -c '%a %s' /tmp/tool") == "750 0\n"


async def test_file_errors_are_the_fitting_os_errors(sandbox):
    await output_of(sandbox, "echo 12345 >/tmp/plain; mkfifo /tmp/fifo")
    unreadable = {"/tmp/none": errno.ENOENT, "/tmp": errno.EISDIR, "/tmp/plain": errno.EFBIG, "a\0b": errno.EINVAL}
    for path, code in (unreadable | {"/tmp/plain/x": errno.ENOTDIR, "/tmp/fifo": errno.EINVAL}).items():
        with pytest.raises(OSError) as raised:
            await sandbox.read_file(path, max_bytes=5)
        assert raised.value.errno == code, path
    for path, code in {"/tmp": errno.EISDIR, "/tmp/plain/x": errno.ENOTDIR, "n" * 300: errno.ENAMETOOLONG}.items():
        with pytest.raises(OSError) as raised:
            await sandbox.write_file(path, b"x")
        assert raised.value.errno == code, path


async def test_a_slow_reader_of_a_spawned_process_loses_no_bytes(sandbox):
    size, received = 6 * 2**20, 0
    async with sandbox.spawn(["bash", "-c", f"head -c {size} /dev/zero; read ack; echo $ack"]) as stream:
        while received < size:
            chunk = await stream.receive()
            received += len(chunk)
            await asyncio.sleep(len(chunk) / 8e6)
        await stream.send(b"done\n")
        assert (received, await stream.receive(), await stream.receive()) == (size, b"done\n", b"")
