"""Time reviewers on real changes, against a fake GitHub and a scripted model."""

import argparse
import json
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from bench import contenders, measure
from bench.change import Change
from bench.contenders import Contender, program

FLASK_CHANGES = ["S=7522c4bc", "M=adf36367", "L=0.12..2.0.0"]
HEADER = (
    "| | change | instant, s | CPU, s | delayed, s | model rounds | model calls"
    " | peak MiB | GitHub requests | hunks seen |\n" + "|---" * 10 + "|"
)


def named(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME={text}")
    return name, value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    add = parser.add_argument
    add("repo", type=Path, help="a clone of pallets/flask, or any repository with --change")
    add("--change", type=named, action="append", metavar="NAME=REV|A..B", help="repeatable")
    add("--curiam", type=program, metavar="BINARY", help="timed as the CLI and as the Action")
    add("--open-code-review", type=program, metavar="BINARY")
    add("--pr-agent", type=program, metavar="PYTHON", help="a Python that has it installed")
    add(
        "--command",
        type=named,
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="runs in the checkout with the Action's variables; "
        "{base}, {head}, {model_url} and {api_url} are filled in",
    )
    add("--stand-ins", type=program, default="target/release/stand-ins", metavar="BINARY")
    add("--runs", type=int, default=5, help="instant runs, of which the fastest counts")
    add("--no-delayed", action="store_true", help="skip the run with slow stand-ins")
    add("--json", type=Path, metavar="FILE", help="also write the figures here")
    arguments = parser.parse_args()
    if not chosen(arguments):
        parser.error("name something to time, such as --curiam target/release/curiam")
    return arguments


def chosen(arguments: argparse.Namespace) -> list[Contender]:
    field: list[Contender] = []
    if arguments.curiam:
        field += contenders.curiam(arguments.curiam)
    if arguments.open_code_review:
        field.append(contenders.open_code_review(arguments.open_code_review))
    if arguments.pr_agent:
        field.append(contenders.pr_agent(arguments.pr_agent))
    return field + [contenders.custom(name, command) for name, command in arguments.command]


def row(figures: measure.Figures) -> str:
    cells = [
        figures.contender + (f" (exit {figures.exit_code})" if figures.exit_code else ""),
        f"{figures.change} ({figures.files} files)",
        f"{figures.instant_seconds:.3f}",
        f"{figures.cpu_seconds:.3f}",
        "" if figures.delayed_seconds is None else f"{figures.delayed_seconds:.1f}",
        "" if figures.model_rounds is None else str(figures.model_rounds),
        str(figures.model_calls),
        f"{figures.peak_mib:.0f}",
        str(figures.github_requests),
        f"{figures.hunks_seen}/{figures.hunks} ({100 * figures.hunks_seen // (figures.hunks or 1)}%)",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> int:
    arguments = parse_arguments()
    method = measure.Method(arguments.stand_ins, arguments.runs, not arguments.no_delayed)
    results, failures = [], 0
    print(HEADER, flush=True)
    for name, revisions in arguments.change or map(named, FLASK_CHANGES):
        with tempfile.TemporaryDirectory() as folder:
            change = Change.squash(name, arguments.repo, revisions, Path(folder))
            for contender in chosen(arguments):
                try:
                    results.append(measure.figures(contender, change, method))
                    print(row(results[-1]), flush=True)
                except measure.RunFailed as failure:
                    failures += 1
                    print(f"{contender.name} failed on {name}: {failure}", file=sys.stderr)
    if arguments.json:
        arguments.json.write_text(json.dumps([asdict(it) for it in results], indent=2) + "\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
