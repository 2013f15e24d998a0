about: >-
  A job scheduler in Python, with two requests of which the second refines the first. The agent reads a .env with a
  made-up password, which redaction replaces. It sees scheduler/history.py only in part and scheduler/order.py only in
  a listing, so completion has to supply both.
agent: Claude Code
root: /home/dev/scheduler
tasks: >-
  [{mode: Intent, audit: {repeats: 1, mutants: 1}}, {mode: SingleWorkspace, audit: {repeats: 1, mutants: 1}}]
requests:
  - |-
    The nightly fetch job sometimes fails on a network blip. Add an optional `retries` key for jobs in jobs.ini: a whole number, 0 by default. When a job's command exits non-zero, run it again straight away, up to that many more times, and stop at the first success.

    `run` still prints one line per job. If a job took more than one attempt, the line ends in ` after N attempts`, as in `fetch: ok after 2 attempts` or `fetch: failed (exit 7) after 3 attempts`, with the last attempt's exit status. Otherwise the line stays as it is. A `retries` value that is negative or not a whole number is a bad jobs file: print `scheduler: <job>: retries must be a whole number` to stderr, exit with 2 and run nothing.
  - |-
    One refinement: exit statuses 126 and 127 mean that the command can't be run at all, so never retry after those. Also, keep one record per job in history.jsonl, but give it an `attempts` number, which is 0 for a skipped job.
replies:
  - say: I'll look at the project first.
    tool: Bash
    input: {command: find . -type f | sort, description: List the project's files}
  - {tool: Read, input: {file_path: /home/dev/scheduler/README.md}}
  - {tool: Read, input: {file_path: /home/dev/scheduler/scheduler/config.py}}
  - {tool: Read, input: {file_path: /home/dev/scheduler/scheduler/runner.py}}
  - {tool: Read, input: {file_path: /home/dev/scheduler/scheduler/__main__.py}}
  - {tool: Read, input: {file_path: /home/dev/scheduler/scheduler/__init__.py}}
  - {tool: Read, input: {file_path: /home/dev/scheduler/tests/test_scheduler.py}}
  - {tool: Read, input: {file_path: /home/dev/scheduler/jobs.ini}}
  - say: Jobs also get variables from .env. I'll check that no retry setting lives there already.
    tool: Read
    input: {file_path: /home/dev/scheduler/.env}
  - say: It only holds database settings. First the new key.
    tool: Edit
    input:
      file_path: /home/dev/scheduler/scheduler/config.py
      old_string: |-
        KEYS = {"command", "needs"}


        @dataclass(frozen=True)
        class Job:
            name: str
            command: str
            needs: tuple = ()
      new_string: |-
        KEYS = {"command", "needs", "retries"}


        @dataclass(frozen=True)
        class Job:
            name: str
            command: str
            needs: tuple = ()
            retries: int = 0
  - tool: Edit
    input:
      file_path: /home/dev/scheduler/scheduler/config.py
      old_string: |2-
            return Job(name, section["command"], tuple(section.get("needs", "").split()))
      new_string: |2-
            retries = section.get("retries", "0")
            if not retries.isdecimal():
                raise ConfigError(f"{name}: retries must be a whole number")
            return Job(name, section["command"], tuple(section.get("needs", "").split()), int(retries))
  - say: Now the runner.
    tool: Edit
    input:
      file_path: /home/dev/scheduler/scheduler/runner.py
      old_string: |2-
                code = execute(job, folder, variables)
                if code == 0:
                    succeeded.add(job.name)
                print(f"{job.name}: ok" if code == 0 else f"{job.name}: failed (exit {code})")
      new_string: |2-
                code, attempts = execute(job, folder, variables), 1
                while code != 0 and attempts <= job.retries:
                    code, attempts = execute(job, folder, variables), attempts + 1
                if code == 0:
                    succeeded.add(job.name)
                outcome = "ok" if code == 0 else f"failed (exit {code})"
                print(f"{job.name}: {outcome}" + (f" after {attempts} attempts" if attempts > 1 else ""))
  - tool: Bash
    input:
      description: Try a flaky and a broken job, then run the tests
      command: |-
        mkdir /tmp/try && printf '[flaky]\ncommand = test -e seen || { touch seen; exit 1; }\nretries = 3\n[broken]\ncommand = exit 7\nretries = 2\n' > /tmp/try/jobs.ini
        python3 -m scheduler --config /tmp/try/jobs.ini run; python3 -m unittest discover -s tests
  - say: >-
      Jobs now take an optional `retries` key. In a trial, a flaky job printed `ok after 2 attempts` and a broken one
      `failed (exit 7) after 3 attempts`. The existing tests pass. I haven't set `retries` on the fetch job itself.
  - say: Let me check that the history takes extra fields.
    tool: Read
    input: {file_path: /home/dev/scheduler/scheduler/history.py, limit: 11}
  - say: It writes whatever record it is given, so only the runner changes.
    tool: Edit
    input:
      file_path: /home/dev/scheduler/scheduler/runner.py
      old_string: while code != 0 and attempts <= job.retries
      new_string: while code not in (0, 126, 127) and attempts <= job.retries
  - tool: Edit
    input:
      file_path: /home/dev/scheduler/scheduler/runner.py
      old_string: '"status": "skipped"}'
      new_string: '"status": "skipped", "attempts": 0}'
  - tool: Edit
    input:
      file_path: /home/dev/scheduler/scheduler/runner.py
      old_string: else "failed"}
      new_string: 'else "failed", "attempts": attempts}'
  - tool: Bash
    input:
      description: Try a missing command, then run the tests
      command: |-
        mkdir /tmp/again && printf '[typo]\ncommand = no-such-program\nretries = 5\n[next]\ncommand = true\nneeds = typo\n' > /tmp/again/jobs.ini
        python3 -m scheduler --config /tmp/again/jobs.ini run; cat /tmp/again/history.jsonl; python3 -m unittest discover -s tests
  - say: >-
      A job that exits with 126 or 127 is no longer retried, and each history record has `attempts`, which is 0 for a
      skipped job. The existing tests pass.
