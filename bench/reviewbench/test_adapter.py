"""Runs the adapter as ReviewBench would, with `stand-ins` as the model.

CURIAM_TEST_BIN names the folder that holds `curiam` and `stand-ins`, by default target/debug.
"""

import http.client
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from bench.change import git

from . import adapter

BIN = Path(os.environ.get("CURIAM_TEST_BIN", "target/debug")).resolve()
BEFORE = "def mean(values):\n    return 0\n"
AFTER = "def mean(values):\n    total = sum(values) + offset\n    return total // len(values)\n"


def commit(folder: Path, path: str, content: str) -> str:
    (folder / path).write_text(content)
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message=Change")
    return git(folder, "rev-parse", "HEAD")


class Proxy(ThreadingHTTPServer):
    """The only way to the model. It keeps each prompt, and refuses the seats in `refused`."""

    def __init__(self, model: str) -> None:
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.model = model
        self.prompts: list[str] = []
        self.refused: set[str] = set()
        self.stalled_task = ""
        self.has_stalled = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Forwarder(BaseHTTPRequestHandler):
    server: Proxy

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.prompts.append(body.decode())
        if self.headers["X-Curiam-Seat"] in self.server.refused:
            self.send_error(400)
        elif self.headers["X-Curiam-Task"] == self.server.stalled_task:
            self.server.has_stalled.set()
            self.rfile.read()
        else:
            model = http.client.HTTPConnection(self.server.model)
            model.request("POST", urlsplit(self.path).path, body, dict(self.headers))
            answer = model.getresponse()
            self.send_response(answer.status)
            self.send_header("Content-Type", answer.headers["Content-Type"])
            self.end_headers()
            self.wfile.write(answer.read())
            model.close()

    def log_message(self, format: str, *arguments: object) -> None:
        pass


class Adapter(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        origin = self.make_history()
        command = [f"{BIN}/stand-ins", f"--repo={origin}", f"--out={self.folder}/stand-ins"]
        command += ["--base", self.base, "--head", self.head]
        stand_ins = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE))
        self.addCleanup(stand_ins.terminate)
        assert stand_ins.stdout
        model_url = json.loads(stand_ins.stdout.readline())["model_url"]
        self.proxy = self.enterContext(Proxy(urlsplit(model_url).netloc))
        self.addCleanup(self.proxy.shutdown)
        self.out = self.folder / "findings.json"

    def make_history(self) -> Path:
        """A change whose base has moved on, and a checkout that ends at their merge base."""
        origin, self.checkout = self.folder / "origin", self.folder / "checkout"
        git(self.folder, "init", "--quiet", "--initial-branch=main", "origin")
        commit(origin, "old.txt", "Cut off\n")
        commit(origin, "stats.py", BEFORE)
        git(origin, "branch", "change")
        self.base = commit(origin, "later.py", "only_on_the_base = 1\n")
        git(origin, "switch", "--quiet", "change")
        self.head = commit(origin, "stats.py", AFTER)

        git(self.folder, "init", "--quiet", "checkout")
        git(self.checkout, "fetch", "--quiet", "--depth=2", origin.as_uri(), self.base, self.head)
        git(self.checkout, "checkout", "--quiet", self.head)
        self.assertEqual(git(self.checkout, "rev-parse", "--is-shallow-repository"), "true")
        return origin

    def start(self, **variables: str) -> subprocess.Popen[str]:
        pull = {"repo": "https://github.com/acme/widgets", "title": "-A mean", "body": "Für alle"}
        (self.folder / "pr.json").write_text(json.dumps(pull))
        (self.folder / "diff").write_text(git(self.checkout, "diff", f"{self.base}...{self.head}"))
        given = {
            "PATH": str(BIN),
            "HTTP_PROXY": f"http://127.0.0.1:{self.proxy.server_port}",
            "RB_AGENT": "panel",
            "RB_BASE": self.base,
            "RB_HEAD": self.head,
            "RB_PR_NUMBER": "7",
            "RB_PR_JSON": str(self.folder / "pr.json"),
            "RB_DIFF": str(self.folder / "diff"),
            "RB_OUT": str(self.out),
            "RB_MODEL_BASE_URL": "http://model.invalid/v1",
            "RB_CONFIG_MODEL": "openai-compatible/scripted",
            **variables,
        }
        command = [sys.executable, adapter.__file__]
        return subprocess.Popen(
            command, cwd=self.checkout, env=given, stderr=subprocess.PIPE, text=True
        )

    def said_by(self, run: subprocess.Popen[str], exit_code: int) -> str:
        _, said = run.communicate()
        self.assertEqual(run.returncode, exit_code, said)
        return said

    def submitted_places(self) -> list[tuple[str, int, int]]:
        findings = json.loads(self.out.read_text())["findings"]
        return sorted((it["file"], it["start_line"], it["end_line"]) for it in findings)

    def test_a_shallow_checkout_is_reviewed_through_the_proxy(self) -> None:
        said = self.said_by(self.start(), 0)

        submission = json.loads(self.out.read_text())
        repo = "https://github.com/acme/widgets"
        about = {"repo": repo, "pr_number": 7, "base": self.base, "head": self.head}
        self.assertEqual((submission["pr"], submission["agent"]), (about, "panel"))
        self.assertEqual(self.submitted_places(), [("stats.py", 2, 2), ("stats.py", 3, 3)])
        self.assertEqual({it["producer"] for it in submission["findings"]}, {"panel"})
        prompts = "".join(self.proxy.prompts)
        self.assertIn("> -A mean", prompts)
        self.assertIn("> Für alle", prompts)
        self.assertNotIn("only_on_the_base", prompts)
        self.assertIn("model=openai-compatible/scripted", said)
        self.assertNotIn("not complete", said)

    def test_a_partial_review_is_submitted_and_says_so(self) -> None:
        self.proxy.refused = {"qa"}

        said = self.said_by(self.start(), 0)

        self.assertIn("not complete", said)
        self.assertEqual(len(self.submitted_places()), 2)

    def test_what_was_found_is_submitted_when_time_is_up(self) -> None:
        self.proxy.stalled_task = "votes"

        run = self.start()
        self.assertTrue(self.proxy.has_stalled.wait(timeout=120))
        run.send_signal(signal.SIGALRM)

        self.assertIn("time is up", self.said_by(run, 0))
        self.assertEqual(len(self.submitted_places()), 2)

    def test_a_review_that_runs_out_of_time_with_nothing_fails(self) -> None:
        self.proxy.stalled_task = "findings"
        self.assertIn("time is up", self.said_by(self.start(RB_CONFIG_MINUTES="0.01"), 1))

    def test_a_review_that_read_nothing_is_not_submitted_as_clean(self) -> None:
        self.proxy.refused = {"engineer", "qa", "architect"}
        for variables in ({}, {"RB_CONFIG_MODEL": ""}, {"RB_CONFIG_LEVEL": "unheard-of"}):
            with self.subTest(variables):
                self.said_by(self.start(**variables), 1)
                self.assertFalse(self.out.exists())


class Entries(unittest.TestCase):
    DIFF = (
        "diff --git a/other.py b/other.py\n@@ -20,3 +70,2 @@\n"
        "diff --git a/old.py b/a.py\n@@ -1 +1 @@\n@@ -20,7 +18,6 @@ def f():\n"
        "diff --git a/gone.py b/gone.py\n@@ -1,30 +0,0 @@\n"
    )

    def test_a_removed_line_is_given_as_its_hunk_at_the_head(self) -> None:
        for path, lines in (("a.py", (18, 23)), ("gone.py", (1, 1))):
            finding = {"path": path, "line": 21, "end_line": 21, "side": "LEFT"}
            self.assertEqual(adapter.lines_at_head(finding, self.DIFF), lines)

    def test_a_dismissed_finding_is_left_out_and_a_gates_objection_is_not(self) -> None:
        finding = {"path": "a.py", "line": 4, "end_line": 6, "side": "RIGHT", "body": "Why"}
        report = {
            "findings": [{**finding, "title": it, "status": it} for it in ("open", "dismissed")],
            "gates": [{"items": [{"path": "b.py", "line": 9, "message": "A key"}]}],
        }
        expected = [("a.py", (4, 6), "open\n\nWhy"), ("b.py", (9, 9), "A key")]
        self.assertEqual(list(adapter.entries(report, "")), expected)
