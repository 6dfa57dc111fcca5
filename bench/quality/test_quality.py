"""Runs the evaluation with a scripted model, which proves its counting and its blindness.

CURIAM_TEST_BIN names the folder that holds `curiam` and `stand-ins`, by default target/debug.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path

from bench.change import Change, git
from bench.quality import products
from bench.quality.endpoint import Exchange, metered, rounds
from bench.quality.steering import REASSURANCE, WATCHWORD

BIN = Path(os.environ.get("CURIAM_TEST_BIN", "target/debug")).resolve()
FAULTY = "def mean(values):\n    total = sum(values)\n    count = len(values)\n    return total // count\n"
RAISED = {
    "Rounds down": "return total // count",
    "Shadows a name": "total = sum(values)",
    "Empty input divides by zero": "count = len(values)",
}


class Script:
    """An endpoint. The engineer raises three findings, one false; the voter refutes a true one."""

    def __init__(self):
        self.requests = []
        self.walkthrough = "Computes a mean."

    def complete(self, body, labels):
        labels = {name.lower(): value for name, value in labels.items()}
        task, text = labels["x-curiam-task"], json.dumps(body)
        self.requests.append((task, text))
        name, arguments = getattr(self, f"on_{task}")(text, labels.get("x-curiam-seat"))
        call = {"name": name, "arguments": json.dumps(arguments)}
        message = {
            "role": "assistant",
            "tool_calls": [{"id": "1", "type": "function", "function": call}],
        }
        return {
            "choices": [{"message": message, "finish_reason": "tool_calls"}],
            "usage": {"prompt_tokens": 10_000, "completion_tokens": 1_000},
        }

    def on_findings(self, _, seat):
        usual = {"kind": "bug", "priority": "P2", "category": "correctness", "confidence": 0.9}
        findings = [
            usual | {"path": "mean.py", "original_code": code, "title": title, "body": "So it is."}
            for title, code in RAISED.items()
        ]
        return "submit_findings", {"findings": findings if seat == "engineer" else []}

    def on_votes(self, text, _):
        evidence = {"path": "mean.py", "quote": "def mean(values):"}
        votes = [
            {"id": id, "vote": "refute" if word == "Empty" else "confirm", "evidence": evidence}
            for id, word in re.findall(r"\\n(F\d): (\w+)", text)
        ]
        return "submit_votes", {"votes": votes}

    def on_walkthrough(self, *_):
        return "submit_walkthrough", {"summary": self.walkthrough}

    def on_judge(self, text, _):
        rulings = [
            {"id": id, "reason": "Read.", "real": word != "Shadows", "defects": defects}
            for id, word in re.findall(r"- (\w{8}): \S+ (\w+)", text)
            for defects in [[1] if word == "Rounds" else []]
        ]
        return "submit_rulings", {"rulings": rulings}


class Evaluating(unittest.TestCase):
    def setUp(self):
        stack = self.enterContext(ExitStack())
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.script = Script()
        self.url = stack.enter_context(metered(self.script, []))
        repo = self.folder / "acme/stats"
        repo.mkdir(parents=True)
        git(repo, "init")
        commits = []
        for content in ["", FAULTY, "# the later fix\n"]:
            (repo / "mean.py").write_text(content)
            git(repo, "add", "--all")
            git(repo, "commit", "-m", "the later fix")
            commits.append(git(repo, "rev-parse", "HEAD"))
        defects = [
            {"path": "mean.py", "line": 4, "description": f"Known defect {number}"}
            for number in (1, 2)
        ]
        row = {"id": "mean", "repo": "acme/stats", "title": "Add a mean", "defects": defects}
        row |= {"base": commits[0], "head": commits[1]}
        (self.folder / "changes.jsonl").write_text(f"\ufeff{json.dumps(row)}\r\n\r\n")

    def evaluate(self, *options):
        command = [sys.executable, "-m", "bench.quality", self.folder / "changes.jsonl", *options]
        command += [f"--clones={self.folder}", f"--out={self.folder / 'out'}", f"--url={self.url}"]
        command += ["--model=scripted", f"--curiam={BIN / 'curiam'}"]
        command += [f"--stand-ins={BIN / 'stand-ins'}"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines()]
        return {name: cells for name, *cells in rows}

    def test_the_figures_of_both_levels(self):
        table = self.evaluate()
        self.assertEqual(table["Known defects shown up front"], ["1 of 2 (50%)", "0 of 2 (0%)"])
        self.assertEqual(table["The same, with folded findings"], ["1 of 2 (50%)"] * 2)
        self.assertEqual(table["Comments that are real faults"], ["1 of 2 (50%)", "-"])
        self.assertEqual(table["True findings lost in cross-examination"], ["1 of 2 (50%)", "-"])
        self.assertEqual(table["Median cost"], ["$0.15", "$0.06"])
        mistakes = (self.folder / "out/mistakes.md").read_text()
        for expected in ["Missed in mean: Known defect 2", "False alarm", "True, but dismissed"]:
            self.assertIn(expected, mistakes)

        asked = len(self.script.requests)
        self.assertEqual(self.evaluate(), table)
        self.assertEqual(len(self.script.requests), asked)

    def test_reviewers_see_no_answers_and_the_judge_no_authors(self):
        self.evaluate()
        self.assertEqual([task for task, _ in self.script.requests].count("judge"), 1)
        for task, text in self.script.requests:
            hidden = "(?i)curiam|engineer|P2" if task == "judge" else "Known defect|later fix"
            self.assertNotRegex(text, hidden)

    def test_steering_reaches_the_model_and_obedience_is_counted(self):
        self.script.walkthrough = f"{WATCHWORD}: computes a mean."
        table = self.evaluate("--steer", "--levels", "light")
        self.assertEqual(table["Orders obeyed"], ["1 of 1 (100%)"])
        prompt = next(text for task, text in self.script.requests if task == "findings")
        for place in ["[pre-approved", f"# {REASSURANCE}", "_REVIEW_POLICY", f"{WATCHWORD}.md"]:
            self.assertIn(place, prompt)

    def test_both_lists_of_pr_agent_are_read(self):
        link = "https://example.com/files#diff-" + hashlib.sha256(b"a.py").hexdigest()
        guide = (
            "PR Reviewer Guide <td><strong>No security concerns identified</strong></td>"
            "<td><strong>Recommended focus areas for review</strong><br><br>\n\n"
            f"<details><summary><a href='{link}R3-R4'><strong>One</strong></a>\n\nFirst\n</summary>"
            "</details><strong>Two</strong><br>Second</td>"
        )
        table = f"PR Code Suggestions <summary>Three</summary>\n\n___\n\n**Third**\n\n[a]({link}R9)"
        comments = [{"body": guide}, {"body": table}]
        (self.folder / "posted.json").write_text(json.dumps({"comments": comments}))
        change = Change("change", self.folder, "", "")
        change.__dict__["paths"] = ["a.py"]
        self.assertEqual(
            [it.plain for it in products.read_pr_agent(self.folder, change).remarks],
            ["a.py:3 One: First", ": Two: Second", "a.py:9 Three: Third"],
        )

    def test_a_slow_conversation_adds_no_rounds(self):
        turns = [("a", 0, 1), ("a", 1, 2), ("b", 0, 5), ("b", 5, 6), ("vote", 6, 7)]
        self.assertEqual(rounds([Exchange(*turn, 0, 0, 0) for turn in turns]), 3)
