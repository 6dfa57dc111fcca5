"""What one product said of one change, in terms that every product shares."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path


class Shown(StrEnum):
    #: An inline comment. For PR-Agent, which posts lists in their place, an item of a list.
    COMMENT = "comment"
    #: In the summary, without a click.
    SUMMARY = "summary"
    FOLDED = "folded"
    DISMISSED = "dismissed"


@dataclass(frozen=True)
class Remark:
    path: str
    line: int | None
    text: str
    shown: Shown
    #: Whether it came through cross-examination; None if it had none.
    upheld: bool | None = None

    @property
    def plain(self) -> str:
        """Without the markup by which a judge could tell the products apart."""
        text = re.sub(r"</?(?:code|strong|br)>|\*\*|`", "", self.text)
        return f"{self.path}:{self.line or ''} {' '.join(text.split())}"

    @property
    def id(self) -> str:
        return hashlib.sha256(self.plain.encode()).hexdigest()[:8]


@dataclass(frozen=True)
class Review:
    remarks: list[Remark]
    #: Empty for a product that gives none.
    verdict: str
    #: The product's own account of the change.
    walkthrough: str
    rounds: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int

    def save(self, file: Path) -> None:
        file.write_text(json.dumps(asdict(self), indent=2) + "\n")

    @classmethod
    def load(cls, file: Path) -> "Review":
        fields = json.loads(file.read_text())
        return cls(**fields | {"remarks": [Remark(**it) for it in fields["remarks"]]})
