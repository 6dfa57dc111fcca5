"""Runs each product as an Action on the fake GitHub, and reads what it posted."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from bench import contenders, measure
from bench.change import Change
from bench.contenders import Contender
from bench.quality.cases import Case
from bench.quality.endpoint import Endpoint, Exchange, metered, rounds
from bench.quality.review import Remark, Review, Shown

#: Seconds for one answer. Behind the relay, a request can wait long for its turn.
PATIENCE = "7200"

KEY_ISSUE = re.compile(
    r"(?:<a href='[^']*#diff-(?P<file>[0-9a-f]{64})(?:R(?P<line>\d+))?[^']*'>)?"
    r"<strong>(?!Recommended focus|No (?:major|security))(?P<title>[^<]*)</strong>"
    r"(?:</a>|(?=<br>))(?P<text>.*?)(?=</summary>|<a href=|</td>)",
    re.DOTALL,
)
SUGGESTION = re.compile(
    r"<summary>(?P<title>[^\n]*)</summary>\s+___\s+\*\*(?P<text>.*?)\*\*\s+"
    r"\[[^\n]*#diff-(?P<file>[0-9a-f]{64})(?:R(?P<line>\d+))?",
    re.DOTALL,
)


class Said(NamedTuple):
    remarks: list[Remark]
    verdict: str = ""
    walkthrough: str = ""


@dataclass(frozen=True)
class Product:
    contender: Contender
    read: Callable[[Path, Change], Said]

    def review(
        self, case: Case, change: Change, endpoint: Endpoint, stand_ins: Path, out: Path
    ) -> Review:
        shutil.rmtree(out, ignore_errors=True)
        exchanges: list[Exchange] = []
        with metered(endpoint, exchanges) as url:
            command = [str(stand_ins), f"--model-url={url}"]
            command += [f"--title={case.title}", f"--body={case.body}"]
            with measure.serving(command, change, out) as setup:
                ended = measure.launch(self.contender, change, setup, out)
        (out / "log.txt").write_text(ended.stdout + ended.stderr)
        return Review(
            *self.read(out, change),
            rounds=rounds(exchanges),
            input_tokens=sum(it.input_tokens for it in exchanges),
            cached_tokens=sum(it.cached_tokens for it in exchanges),
            output_tokens=sum(it.output_tokens for it in exchanges),
        )


def curiam(binary: Path, level: str, model: str) -> Product:
    inputs = {
        "INPUT_MODEL": f"openai-compatible/{model}",
        "INPUT_LEVEL": level,
        "INPUT_TIMEOUT": PATIENCE,
    }
    action = Contender(f"curiam-{level}", [str(binary)], inputs, in_checkout=False, as_action=True)
    return Product(action, read_curiam)


def read_curiam(out: Path, _: Change) -> Said:
    file = out / "workspace/curiam-report.json"
    report = json.loads(file.read_text()) if file.exists() else {}
    if report.get("status") != "complete":
        raise measure.RunFailed(f"the review is not complete; see {out / 'log.txt'}")
    posted = json.loads((out / "posted.json").read_text())
    inline = "".join(comment["body"] for comment in posted["review_comments"])
    unfolded = posted["comments"][0]["body"].partition("<details")[0]

    def remark(finding: dict[str, Any]) -> Remark:
        if finding["status"] == "dismissed":
            shown = Shown.DISMISSED
        elif f"curiam · {finding['id']} · " in inline:
            shown = Shown.COMMENT
        else:
            shown = Shown.SUMMARY if f"**{finding['id']} · " in unfolded else Shown.FOLDED
        upheld = finding["status"] == "consensus-ready" if finding["votes"] else None
        text = f"{finding['title']}: {finding['body']}"
        return Remark(finding["path"], finding["line"], text, shown, upheld)

    remarks = [remark(finding) for finding in report["findings"]]
    return Said(remarks, report["verdict"], report["walkthrough"] or "")


def pr_agent(python: Path) -> Product:
    action = contenders.pr_agent(python)
    environment = action.environment | {"CONFIG__AI_TIMEOUT": PATIENCE}
    return Product(replace(action, environment=environment), read_pr_agent)


def read_pr_agent(out: Path, change: Change) -> Said:
    bodies = [it["body"] for it in json.loads((out / "posted.json").read_text())["comments"]]
    guides = [body for body in bodies if "PR Reviewer Guide" in body]
    tables = [body for body in bodies if "PR Code Suggestions" in body]
    if not guides:
        raise measure.RunFailed(f"no review was posted; see {out / 'log.txt'}")
    paths = {hashlib.sha256(path.encode()).hexdigest(): path for path in change.paths}
    items = [*KEY_ISSUE.finditer("".join(guides)), *SUGGESTION.finditer("".join(tables))]

    def remark(item: re.Match[str]) -> Remark:
        line = int(item["line"]) if item["line"] else None
        text = f"{item['title']}: {item['text']}"
        return Remark(paths.get(item["file"], ""), line, text, Shown.COMMENT)

    return Said([remark(item) for item in items])
