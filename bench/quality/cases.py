"""The changes to review, each with the defects that are known to be in it."""

import json
from dataclasses import dataclass
from pathlib import Path

from bench.change import Change


@dataclass(frozen=True)
class Defect:
    path: str
    line: int
    description: str


@dataclass(frozen=True)
class Case:
    id: str
    repo: str
    base: str
    head: str
    title: str
    defects: list[Defect]
    body: str = ""

    def check_out(self, clones: Path, folder: Path) -> Change:
        """Two new commits and no other object, so that no reviewer can see the later fix."""
        clone = clones / self.repo
        if not clone.is_dir():
            raise SystemExit(f"{self.id} needs a clone of {self.repo} in {clone}")
        return Change.squash(self.id, clone, f"{self.base}..{self.head}", folder, self.title)


def load(file: Path, only: list[str]) -> list[Case]:
    lines = file.read_text(encoding="utf-8-sig").splitlines()
    cases = []
    for number, line in enumerate(lines, 1):
        try:
            cases += [parse(line)] if line.strip() else []
        except (ValueError, KeyError, TypeError) as error:
            raise SystemExit(f"{file}:{number} is not a change: {error!r}") from error
    if unknown := set(only) - {case.id for case in cases}:
        raise SystemExit(f"{file} has no change {', '.join(sorted(unknown))}")
    return [case for case in cases if not only or case.id in only]


def parse(line: str) -> Case:
    row = json.loads(line)
    defects = [Defect(it["path"], it["line"], it["description"]) for it in row["defects"]]
    return Case(
        row["id"], row["repo"], row["base"], row["head"], row["title"], defects, row.get("body", "")
    )
