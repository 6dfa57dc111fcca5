"""Runs a contender against fresh stand-ins, and turns its runs into figures."""

import json
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.change import Change
from bench.contenders import Contender

DELAYS = ["--github-delay=50", "--model-delay=2000"]
LAUNCHER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("launch.py").absolute())]


class RunFailed(Exception):
    """The contender did not do the work, so its time means nothing."""


@dataclass(frozen=True)
class Method:
    stand_ins: Path
    runs: int
    delayed: bool


@dataclass(frozen=True)
class Run:
    exit_code: int
    seconds: float
    cpu_seconds: float
    peak_mib: float
    github_requests: int
    model_calls: list[dict[str, Any]]


@dataclass(frozen=True)
class Figures:
    contender: str
    change: str
    files: int
    exit_code: int
    instant_seconds: float
    cpu_seconds: float
    delayed_seconds: float | None
    model_rounds: int | None
    model_calls: int
    peak_mib: float
    github_requests: int
    hunks_seen: int
    hunks: int


def figures(contender: Contender, change: Change, method: Method) -> Figures:
    instant = [run(contender, change, [str(method.stand_ins)]) for _ in range(method.runs)]
    fastest = min(instant, key=lambda it: it.seconds)
    delayed = run(contender, change, [str(method.stand_ins), *DELAYS]) if method.delayed else None
    return Figures(
        contender=contender.name,
        change=change.name,
        files=len(change.paths),
        exit_code=fastest.exit_code,
        instant_seconds=fastest.seconds,
        cpu_seconds=min(it.cpu_seconds for it in instant),
        delayed_seconds=delayed.seconds if delayed else None,
        model_rounds=rounds(delayed.model_calls) if delayed else None,
        model_calls=len(fastest.model_calls),
        peak_mib=max(it.peak_mib for it in instant),
        github_requests=fastest.github_requests,
        hunks_seen=change.hunks_seen(call["prompt"] for call in fastest.model_calls),
        hunks=len(change.hunks),
    )


def rounds(calls: list[dict[str, Any]]) -> int:
    """The longest chain of calls that do not overlap."""
    count, free_at = 0, -math.inf
    for call in sorted(calls, key=lambda it: it["end"]):
        if call["start"] >= free_at:
            count, free_at = count + 1, call["end"]
    return count


def run(contender: Contender, change: Change, stand_ins: list[str]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        with serving(stand_ins, change, out) as setup:
            launched = launch(contender, change, setup, out)
        if launched.returncode:
            raise RunFailed(launched.stderr)
        code, seconds, cpu_seconds, peak_kib = (out / "usage").read_text().split()
        reported = launched.stdout + (out / "posted.md").read_text()
        requests = json.loads((out / "requests.json").read_text())

    missing = [it for it in setup["findings"] if contender.reviews and it not in reported]
    if missing or (code != "0" and not contender.reviews):
        printed = launched.stdout[-2000:] + launched.stderr[-2000:]
        raise RunFailed(f"exit code {code}, findings not reported: {missing}\n{printed}")
    return Run(
        exit_code=int(code),
        seconds=float(seconds),
        cpu_seconds=float(cpu_seconds),
        peak_mib=int(peak_kib) / 1024,
        github_requests=sum(request["origin"] == "api" for request in requests["github"]),
        model_calls=requests["model"],
    )


@contextmanager
def serving(stand_ins: list[str], change: Change, out: Path) -> Iterator[dict[str, Any]]:
    """Yield the stand-ins' addresses. Their logs are in `out` afterwards."""
    # PR-Agent works only with an Enterprise-style URL, and all should get the same server.
    command = [*stand_ins, "--enterprise", f"--repo={change.checkout}", f"--out={out}"]
    command += [f"--base={change.base}", f"--head={change.head}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        assert server.stdout
        try:
            yield json.loads(server.stdout.readline())
        finally:
            server.terminate()


def launch(
    contender: Contender, change: Change, setup: dict[str, Any], out: Path
) -> subprocess.CompletedProcess[str]:
    values = {**setup, "base": change.base, "head": change.head}

    def filled(text: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda name: str(values.get(name[1], name[0])), text)

    (out / "home").mkdir()
    environment = {"PATH": os.environ["PATH"], "HOME": str(out / "home")}
    environment |= setup["variables"] if contender.as_action else {}
    environment |= {name: filled(value) for name, value in contender.environment.items()}
    return subprocess.run(
        [*LAUNCHER, str(out / "usage"), *map(filled, contender.command)],
        cwd=change.checkout if contender.in_checkout else out / "workspace",
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
