"""A small Python project in a real git repository, a session that changes it, and a private git server."""

import base64
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.recorded import Recorded

TOKEN = "w8Qn3Zr5Tk1Lp7Vx2Bm9"
REQUEST = "total() in /srv/shop/shop/cart.py should leave out prices below zero."
CART = '"""A cart."""\n\n\ndef total(prices):\n    return sum(prices)\n'
OLD, NEW = "    return sum(prices)", "    return sum(price for price in prices if price >= 0)"
SOLVED = CART.replace(OLD, NEW)
TESTS = """\
import unittest

from shop.cart import total


class Totals(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(total([1, 2]), 3)
"""
LAST_LINE = "        self.assertEqual(total([1, 2]), 3)"
NEW_TEST = "\n\n    def test_leaves_out_refunds(self):\n        self.assertEqual(total([5, -2]), 5)"
FILES = {"shop/__init__.py": "", "shop/cart.py": CART, "tests/test_cart.py": TESTS, "README.md": "# Shop\n"}
BEFORE, START, AFTER = (f"2026-03-0{day}T09:00:00Z" for day in (1, 2, 3))


def git(folder, *arguments, when=BEFORE):
    people = {f"GIT_{who}_{what}": "t" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    variables = {"PATH": os.environ["PATH"], "GIT_COMMITTER_DATE": when, "GIT_AUTHOR_DATE": when} | people
    done = subprocess.run(["git", "-C", folder, *arguments], env=variables, capture_output=True, check=True, text=True)
    return done.stdout.strip()


def commit(folder, files, when=BEFORE):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message=Work", when=when)
    return git(folder, "rev-parse", "HEAD")


def repository(folder, **more):
    """Returns the commit that the session starts from. A later one holds its solution."""
    start = commit(folder, FILES | more)
    commit(folder, {"shop/cart.py": SOLVED, "LATER.md": "Refunds are left out.\n"}, AFTER)
    return start


def opened(request=REQUEST, **header):
    return Recorded(request, **{"timestamp": START, "gitBranch": "main"} | header)


def session(request=REQUEST, new=NEW, test=NEW_TEST):
    run = opened(request).read("shop/cart.py", CART).edit("shop/cart.py", OLD, new)
    return run.read("tests/test_cart.py", TESTS, 6, 8).edit("tests/test_cart.py", LAST_LINE, LAST_LINE + test)


class _Git(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if path.startswith("/team/moved"):
            return self._answer(302, [("Location", self.path.replace("/team/moved", "/elsewhere/shop"))])
        if self.headers["Authorization"] != "Basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode():
            return self._answer(401, [("WWW-Authenticate", "Basic")])
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=body, env=variables, capture_output=True).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self._answer(int(headers.pop("Status", "200")[:3]), headers.items(), content)

    do_POST = do_GET

    def _answer(self, status, headers, content=b""):
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", len(content))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def private_server(root, host="127.0.0.1"):
    """Serves the repositories below `root` to whoever has TOKEN."""
    with ThreadingHTTPServer((host, 0), _Git) as server:
        server.url, server.root, server.requests = f"http://{host}:{server.server_port}", root, []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
