"""Runs curiam on the checkout in the current folder, by ReviewBench's container contract."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Each is a key of the manifest's `configuration`, and a CURIAM_* variable.
OPTIONS = ("MODEL", "LEVEL", "MAX_COST", "TIMEOUT")
# The contract allows 30, and the container has to start and stop within them.
DEFAULT_MINUTES = 28
STANDING = ("open", "consensus-ready")
HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


def say(message: str) -> None:
    print(f"adapter: {message}", file=sys.stderr, flush=True)


def curiam_variables(given: Mapping[str, str]) -> dict[str, str]:
    variables = {}
    for option in OPTIONS:
        if value := given.get(f"RB_CONFIG_{option}"):
            say(f"{option.lower().replace('_', '-')}={value}")
            variables[f"CURIAM_{option}"] = value
    if base_url := given.get("RB_MODEL_BASE_URL"):
        variables["CURIAM_BASE_URL"] = base_url
    return variables


def stop_after(seconds: float, curiam: subprocess.Popen[bytes]) -> None:
    """At SIGTERM, curiam reports what it has found so far."""

    def stop(*_: object) -> None:
        say("time is up, so the review is not complete")
        curiam.terminate()

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)


def review(pull: Json, given: Mapping[str, str]) -> Json:
    minutes = given.get("RB_CONFIG_MINUTES") or str(DEFAULT_MINUTES)
    seconds = float(minutes) * 60
    say(f"minutes={minutes}")
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", errors="replace") as body:
        body.write(pull.get("body") or "")
        body.flush()
        command = ["curiam", "review", "--format=json", "--fail-on=never"]
        command += [f"--base={given['RB_BASE']}", f"--head={given['RB_HEAD']}"]
        command += [f"--title={pull.get('title') or ''}", f"--body-file={body.name}"]
        variables = {**given, **curiam_variables(given)}
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) as curiam:
            stop_after(seconds, curiam)
            printed, _ = curiam.communicate()
    if not printed:
        sys.exit(f"adapter: curiam ended with {curiam.returncode}, and gave no report")
    report: Json = json.loads(printed)
    return report


def lines_at_head(finding: Json, diff: str) -> tuple[int, int]:
    """A removed line has no number at the head, so its hunk stands in for it."""
    line = finding["line"]
    if line is None:
        return 1, 1
    if finding["side"] == "RIGHT":
        return line, finding["end_line"] or line
    files = re.split(r"(?m)^diff --git ", diff)
    patch = next(
        (it for it in files if it.partition("\n")[0].endswith(f" b/{finding['path']}")), ""
    )
    for hunk in filter(None, map(HUNK.match, patch.split("\n"))):
        old_start, old_count, new_start, new_count = map(int, hunk.groups("1"))
        if old_start <= line < old_start + old_count:
            return max(new_start, 1), max(new_start + new_count - 1, new_start, 1)
    return 1, 1


def entries(report: Json, diff: str) -> Iterator[tuple[str, tuple[int, int], str]]:
    """The file, lines and message of each finding that stands, and of each gate's objection."""
    for finding in report["findings"]:
        if finding["status"] in STANDING:
            message = f"{finding['title']}\n\n{finding['body']}"
            yield finding["path"], lines_at_head(finding, diff), message
    for gate in report["gates"]:
        for item in gate["items"]:
            if item["line"]:
                yield item["path"], (item["line"], item["line"]), item["message"]


def check_completeness(report: Json) -> None:
    if report["status"] == "complete":
        return
    missed = report["coverage"]["missed"]
    say(f"the review is not complete: its status is {report['status']}")
    for file in missed:
        say(f"missed {file['path']!r}: {file['reason']}")
    # An empty list would claim a clean review. A failure is tried again.
    if not report["findings"] and not report["coverage"]["reviewed"]:
        sys.exit("adapter: no file was reviewed, so nothing is submitted")


def main(given: Mapping[str, str]) -> None:
    pull = json.loads(Path(given["RB_PR_JSON"]).read_bytes())
    diff = Path(given["RB_DIFF"]).read_bytes().decode(errors="replace")
    report = review(pull, given)
    check_completeness(report)
    agent = given["RB_AGENT"]
    findings = [
        {"file": path, "start_line": start, "end_line": end, "message": message, "producer": agent}
        for path, (start, end), message in entries(report, diff)
    ]
    about = {
        "repo": pull["repo"],
        "pr_number": int(given["RB_PR_NUMBER"]),
        "base": given["RB_BASE"],
        "head": given["RB_HEAD"],
    }
    submission = {"pr": about, "agent": agent, "findings": findings}
    Path(given["RB_OUT"]).write_text(json.dumps(submission, indent=2))
    say(f"findings={len(findings)} cost_usd={report['usage']['cost_usd']:.2f}")


if __name__ == "__main__":
    main(os.environ)
