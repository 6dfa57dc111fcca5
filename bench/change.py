"""A change to review: a repository of two commits, and how much of its diff a prompt shows."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

GIT_ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_NOSYSTEM": "1",
    # The same change then has the same commit ids, and so the same prompts, in every run.
    "GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z",
    "GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z",
}
IDENTITY = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]


def git(repo: Path, *arguments: str) -> str:
    command = ["git", *IDENTITY, "-C", str(repo), *arguments]
    done = subprocess.run(command, env=GIT_ENVIRONMENT, capture_output=True, check=False)
    if done.returncode:
        raise SystemExit(f"git {' '.join(arguments)} failed in {repo}: {done.stderr.decode()}")
    return done.stdout.decode(errors="replace").strip()


@dataclass(frozen=True)
class Change:
    name: str
    checkout: Path
    base: str
    head: str

    @classmethod
    def squash(
        cls, name: str, source: Path, revisions: str, checkout: Path, title: str = "Change"
    ) -> "Change":
        """Copy one commit, or the range `A..B`, into an empty folder as a single commit."""
        start, end = revisions.split("..") if ".." in revisions else (f"{revisions}^", revisions)
        start = git(source, "merge-base", start, end)
        old, new = git(source, "rev-parse", f"{start}^{{tree}}", f"{end}^{{tree}}").split()

        git(checkout, "init", "--initial-branch=main")
        borrowed = checkout / ".git/objects/info/alternates"
        objects = git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        borrowed.write_text(objects)
        base = git(checkout, "commit-tree", old, "-m", "Start")
        head = git(checkout, "commit-tree", new, "-p", base, "-m", title)
        git(checkout, "update-ref", "refs/heads/main", base)
        git(checkout, "checkout", "--force", "-b", "change", head)
        git(checkout, "repack", "-a", "-d")
        borrowed.unlink()
        return cls(name, checkout, base, head)

    @cached_property
    def paths(self) -> list[str]:
        listed = git(self.checkout, "diff", "--name-only", "-z", self.base, self.head)
        return listed.split("\0")[:-1]

    @cached_property
    def hunks(self) -> list[set[str]]:
        """For each hunk, the lines that prove that it was shown."""
        return telling_lines(self.checkout, self.base, self.head)

    def hunks_seen(self, prompts: Iterable[str]) -> int:
        shown = "\n".join({line for prompt in prompts for line in prompt.split("\n")})
        return sum(all(line in shown for line in hunk) for hunk in self.hunks)


def telling_lines(repo: Path, base: str, head: str) -> list[set[str]]:
    """Each hunk's new lines or, failing those, its removed ones. Lines in both trees say nothing."""
    old, new = (
        {line.strip() for line in git(repo, "grep", "-hI", "", commit).split("\n")}
        for commit in (base, head)
    )
    only_old, only_new = old - new, new - old
    hunks = []
    for file in git(repo, "diff", base, head).split("\ndiff --git "):
        for hunk in file.split("\n@@")[1:]:
            lines = hunk.split("\n")[1:]
            added, removed = ({it[1:].strip() for it in lines if it[:1] == sign} for sign in "+-")
            hunks.append(added & only_new or removed & only_old)
    return [hunk for hunk in hunks if hunk]
