import subprocess
import sys
import tempfile
import unittest
from pathlib import Path


class SchedulerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def scheduler(self, command, jobs):
        path = self.folder / "jobs.ini"
        path.write_text(jobs)
        arguments = [sys.executable, "-m", "scheduler", "--config", str(path), command]
        return subprocess.run(arguments, capture_output=True, text=True)

    def test_a_job_comes_after_those_it_needs(self):
        result = self.scheduler("plan", "[a]\ncommand = true\nneeds = b\n[b]\ncommand = true\n[c]\ncommand = true\n")
        self.assertEqual(result.stdout, "b\na\nc\n")

    def test_a_failure_skips_the_jobs_that_need_it(self):
        jobs = "[a]\ncommand = exit 3\n[b]\ncommand = true\nneeds = a\n"
        result = self.scheduler("run", jobs)
        self.assertEqual((result.returncode, result.stdout), (1, "a: failed (exit 3)\nb: skipped\n"))
        self.assertEqual(self.scheduler("history", jobs).stdout, "a failed\nb skipped\n")

    def test_a_cycle_is_refused(self):
        result = self.scheduler("plan", "[a]\ncommand = true\nneeds = b\n[b]\ncommand = true\nneeds = a\n")
        self.assertEqual((result.returncode, result.stderr), (2, "scheduler: dependency cycle among a, b\n"))

    def test_an_unknown_dependency_is_refused(self):
        result = self.scheduler("plan", "[a]\ncommand = true\nneeds = z\n")
        self.assertEqual((result.returncode, result.stderr), (2, "scheduler: a: needs unknown job z\n"))
