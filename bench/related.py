"""Measure how often `curiam context` names a file that a real commit had to change too.

Each case is a commit with one of its edited source files put back as it was. The case is a hit when
that file is among the first ten related files. Each is run twice: on top of the commit's parent, which
has the history up to then and none after, and on a copy of that parent without any history.

    python3 -m bench.related --curiam target/release/curiam REPOSITORY...
"""

import argparse
import json
import random
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from subprocess import check_output

from .change import GIT_ENVIRONMENT, git

SOURCE = {
    ".c",
    ".cc",
    ".cpp",
    ".cs",
    ".go",
    ".h",
    ".java",
    ".js",
    ".py",
    ".rb",
    ".rs",
    ".ts",
    ".tsx",
}
SOURCE_FILES_IN_COMMIT = range(2, 11)
MAX_FILES_IN_COMMIT = 20
COMMITS_SAMPLED_FROM = 1500
TOP = 10


@dataclass(frozen=True)
class Case:
    left_out: str
    #: The base and the head, with history and without.
    with_history: tuple[str, str]
    without_history: tuple[str, str]


def borrow(source: Path, scratch: Path) -> None:
    """Make `scratch` a repository that reads the objects of `source`, and never writes there."""
    git(scratch, "init")
    objects = git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (scratch / ".git/objects/info/alternates").write_text(objects)


def cases(source: Path, scratch: Path, seed: int) -> Iterator[Case]:
    chance = random.Random(seed)
    newest = f"--max-count={COMMITS_SAMPLED_FROM}"
    commits = git(source, "rev-list", newest, "--min-parents=1", "--max-parents=1", "HEAD").split()
    chance.shuffle(commits)
    for commit in commits:
        listing = git(scratch, "diff-tree", "-r", "-M", "--name-status", f"{commit}^", commit)
        files = [(line[0], line.split("\t")[-1]) for line in listing.splitlines()]
        code = [(status, path) for status, path in files if Path(path).suffix in SOURCE]
        edited = [path for status, path in code if status == "M"]
        if edited and len(code) in SOURCE_FILES_IN_COMMIT and len(files) <= MAX_FILES_IN_COMMIT:
            yield leave_out(scratch, commit, chance.choice(edited))


def leave_out(repo: Path, commit: str, path: str) -> Case:
    parent = git(repo, "rev-parse", f"{commit}^")
    git(repo, "read-tree", commit)
    mode, _, blob = git(repo, "ls-tree", parent, "--", path).split()[:3]
    git(repo, "update-index", "--cacheinfo", f"{mode},{blob},{path}")
    tree = git(repo, "write-tree", "--missing-ok")
    root = git(repo, "commit-tree", f"{parent}^{{tree}}", "-m", "Start")
    head, orphan = (
        git(repo, "commit-tree", tree, "-p", it, "-m", "Change") for it in (parent, root)
    )
    return Case(path, (parent, head), (root, orphan))


def is_hit(curiam: Path, repo: Path, revisions: tuple[str, str], path: str) -> bool:
    base, head = revisions
    command = [str(curiam), "context", "--base", base, "--head", head, "--format", "json"]
    report = json.loads(check_output(command, cwd=repo, env=GIT_ENVIRONMENT))
    return path in [file["path"] for file in report["related"][:TOP]]


def measure(curiam: Path, source: Path, count: int, seed: int) -> list[tuple[bool, bool]]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        borrow(source, scratch)
        return [
            (
                is_hit(curiam, scratch, case.with_history, case.left_out),
                is_hit(curiam, scratch, case.without_history, case.left_out),
            )
            for _, case in zip(range(count), cases(source, scratch, seed), strict=False)
        ]


def row(name: str, hits: list[tuple[bool, bool]]) -> str:
    shares = (f"{sum(column) / len(hits):.1%}" for column in zip(*hits, strict=True))
    return f"| {name} | {len(hits)} | {' | '.join(shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+", help="clones with their full history")
    parser.add_argument("--curiam", type=Path, required=True, help="the binary to measure")
    parser.add_argument("--cases", type=int, default=100, help="for each repository")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    print("| repository | cases | with history | without |\n|---|---|---|---|")
    everything = []
    for source in arguments.repositories:
        hits = measure(arguments.curiam.resolve(), source, arguments.cases, arguments.seed)
        print(row(str(source), hits), flush=True)
        everything += hits
    print(row("all", everything))


if __name__ == "__main__":
    main()
